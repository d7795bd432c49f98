"""Titles of programmes and other works, from Wikidata's query service (CC0)."""

import re
import time
from importlib.metadata import version

import httpx

from classifier.judgement import PhraseKind

ENDPOINT = "https://query.wikidata.org/sparql"
MAX_TITLE_LENGTH = 100  # characters; nobody writes a longer one out in a post
MAX_WAIT = 120  # seconds that a Retry-After may ask for
ATTEMPTS = 3

# One request each, since the service stops a query after a minute.
CLASSES = {
    PhraseKind.TV: {"Q5398426": "television series", "Q15416": "television programmes"},
    PhraseKind.VIRTUAL: {
        "Q63952888": "anime series",
        "Q20650540": "anime films",
        "Q21198342": "manga series",
        "Q11424": "films",
        "Q7889": "video games",
    },
}
# Only works with a Japanese Wikipedia article, under that article's name.
_QUERY = """SELECT ?title WHERE {{
  ?work wdt:P31 wd:{item} .
  ?article schema:about ?work ; schema:isPartOf <https://ja.wikipedia.org/> ; schema:name ?title .
}}"""
_CONTACT = re.compile(r"(?:https?://|[^\s()]+@)[^\s()]+")
_DISAMBIGUATION = re.compile(r" \([^()]*\)$")  # 相棒 (テレビドラマ)


class WikidataError(RuntimeError):
    pass


def fetch_titles(endpoint: str, contact: str) -> dict[PhraseKind, list[str]]:
    """Every class, or a `WikidataError`: never a partial list.

    Wikimedia may block a program that gives no `contact`, an e-mail or web address.
    """
    if not (_CONTACT.fullmatch(contact) and contact.isascii()):
        raise WikidataError("Wikidata asks who is calling: give --contact an e-mail or web address")
    headers = {
        "Accept": "application/sparql-results+json",
        "User-Agent": f"Hinomi/{version('hinomi')} ({contact}) python-httpx/{httpx.__version__}",
    }
    with httpx.Client(headers=headers, timeout=90) as client:
        return {
            kind: sorted(
                {
                    title
                    for item, name in classes.items()
                    for title in _titles(client, endpoint, item, name)
                }
            )
            for kind, classes in CLASSES.items()
        }


def _titles(client: httpx.Client, endpoint: str, item: str, name: str) -> list[str]:
    try:
        response = _get(client, endpoint, _QUERY.format(item=item))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise WikidataError(f"Could not reach Wikidata for {name}: {error}") from error
    if not response.is_success:
        raise WikidataError(f"Wikidata answered HTTP {response.status_code} for {name}")
    try:
        rows = response.json()["results"]["bindings"]
        titles = [_DISAMBIGUATION.sub("", row["title"]["value"]).strip() for row in rows]
    except (ValueError, KeyError, TypeError) as error:
        # A query that runs out of time has already sent its 200, and just breaks off.
        raise WikidataError(f"Wikidata's list of {name} is cut short or unreadable") from error
    return [title for title in titles if 1 < len(title) <= MAX_TITLE_LENGTH]


def _get(client: httpx.Client, endpoint: str, query: str) -> httpx.Response:
    for attempts_left in reversed(range(ATTEMPTS)):
        response = client.get(endpoint, params={"query": query})
        wait = response.headers.get("Retry-After", "")
        is_throttled = response.status_code in (429, 503) and wait.isdecimal()
        if not (attempts_left and is_throttled and int(wait) <= MAX_WAIT):
            break
        time.sleep(int(wait))
    return response
