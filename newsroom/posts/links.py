"""Which post a link leads to."""

import re
from dataclasses import dataclass

X, BLUESKY, MASTODON, MISSKEY = "x", "bluesky", "mastodon", "misskey"

_END = r"(?:[/?#]\S*)?"
_HOST = r"https?://(?P<host>[\w.:-]{1,100})"
_X = re.compile(
    r"(?:https?://)?(?:\w+\.)?(?:(?:[fv]x)?twitter|x|fixupx)\.com/(?:#!/)?"
    rf"(?:i/web|i|(?P<user>\w{{1,50}}))/status(?:es)?/(?P<id>\d{{1,20}}){_END}",
    re.ASCII | re.IGNORECASE,
)
_BLUESKY = re.compile(
    r"(?:(?:https?://)?bsky\.app/profile|at:/)/(?P<user>[\w.:%-]{1,200})/(?:app\.bsky\.feed\.)?post"
    rf"/(?P<id>[\w.~-]{{1,100}}){_END}",
    re.ASCII,
)
_MASTODON = re.compile(
    rf"{_HOST}(?:/web|/deck)?/(?:@(?P<user>[\w.-]{{1,50}})(?:@(?P<home>[\w.-]{{1,100}}))?"
    rf"|(?:users/(?P<owner>[\w.-]{{1,50}})/|ap/users/\d+/)?statuses)/(?P<id>\d{{1,20}}){_END}",
    re.ASCII,
)
_MISSKEY = re.compile(rf"{_HOST}/notes/(?P<id>[0-9a-zA-Z]{{1,32}})/?(?:[?#]\S*)?", re.ASCII)


@dataclass(frozen=True, slots=True)
class PostLink:
    network: str
    id: str  # as a live source would store it, as far as the link tells
    author: str = ""
    alias: str = ""  # Mastodon's id on the server that the link names


def read_link(url: str) -> PostLink | None:
    if "/" not in url:
        return None
    if found := _X.fullmatch(url):
        return PostLink(X, found["id"], found["user"] or "")
    if found := _BLUESKY.fullmatch(url):
        user = found["user"].replace("%3A", ":")
        return PostLink(BLUESKY, f"at://{user}/app.bsky.feed.post/{found['id']}", user)
    if found := _MASTODON.fullmatch(url):
        host, user, id = found["host"].lower(), found["user"] or found["owner"], found["id"]
        alias, author = f"{host}/{id}", f"{user}@{found['home'] or host}" if user else ""
        at_home = user and not found["home"]
        uri = f"https://{host}/users/{user}/statuses/{id}" if at_home else alias
        return PostLink(MASTODON, uri, author, alias)
    if found := _MISSKEY.fullmatch(url):
        return PostLink(MISSKEY, f"https://{found['host'].lower()}/notes/{found['id']}")
    return None
