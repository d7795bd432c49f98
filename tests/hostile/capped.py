"""`python -m tests.hostile.capped [CASE...]` tries the limits under a cap on memory and CPU time.

Each case runs in a process of its own, and gives one JSON line. Linux only.
"""

import gzip
import io
import json
import os
import resource
import sys
import zipfile
from pathlib import Path

import django

EXTRA_MEMORY = 300 * 2**20
CPU_SECONDS = 10
MB = 2**20


def read_file(content, most=None):
    """The last thing that reading says."""
    from tests.hostile.parsers import entries_of

    last = "nothing"
    for entry in entries_of(content, most):
        last = getattr(entry, "cause", "read")
    return last


def read_line(record):
    return read_file(json.dumps(record).encode())


def workbook(row, times):
    from newsroom.formats.tables import table_chunks

    plain = zipfile.ZipFile(io.BytesIO(b"".join(table_chunks("xlsx", ["text"], []))))
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        for name in plain.namelist():
            part = plain.read(name).replace(b"</sheetData>", row * times + b"</sheetData>")
            book.writestr(name, part)
    return packed.getvalue()


def api_body(body):
    from newsroom.api.bodies import JsonParser, items_of

    return len(items_of(JsonParser().parse(io.BytesIO(body))))


def query(source):
    from classifier.text.query import QueryMatcher, parse

    QueryMatcher({"query": parse(source)}).match("火" * 30_000)
    return "read"


def phrases(listed, text):
    from classifier.signals.lexicon import Lexicon

    return f"{len(Lexicon({'idiom': listed}, []).find_phrases(text))} phrases"


def tokens(text):
    from classifier.text.normalise import readable
    from classifier.text.tokens import lemmatise, words

    return f"{words(readable(text).text)[-1]} {lemmatise('燃えた')[1][0]}"


def mastodon(opening):
    from tests.mock_services.records import status

    return read_line(status(1) | {"content": opening * (290_000 // len(opening))})


def misskey(*markups):
    from tests.mock_services.records import note

    return {read_line(note(1, markup * (29_000 // len(markup)))) for markup in markups}


def facets():
    from tests.mock_services.records import commit

    facet = {"index": {"byteStart": 0, "byteEnd": MB}, "features": [{"uri": "a"}] * 30_000}
    return read_line(commit(1, "火" * 200_000, facets=[facet]))


def pictures():
    from newsroom.posts.storing import content_of
    from newsroom.sources.records import post_from_record

    picture = {"kind": "image", "url": "https://a.example/1"}
    media = [picture | {"url": picture["url"] * 1_000}] + [picture] * 5_000
    stored = content_of(post_from_record({"text": "火事", "media": media}))["media"]
    return f"{len(stored)} kept, longest {max(len(item['url']) for item in stored)}"


NESTED_WORDS = ["火" * length for length in range(1, 131)]
# What is tried, and words of the outcome.
CASES = {
    "long post": (lambda: read_line({"text": "a" * MB}), "the limit is 30,000"),
    "many pictures": (pictures, "19 kept, longest 19"),
    "endless line": (lambda: read_file(b'{"text": "' + b"a" * 40 * MB), "longer than"),
    "gzip bomb": (lambda: read_file(gzip.compress(b" " * MB) * 1_000), "500 times its size"),
    "zip bomb": (lambda: read_file(workbook(b" ", 40 * MB)), "500 times its size"),
    "deep JSON": (lambda: read_file(b'{"a":' * MB), "100 levels"),
    "wrapped crowd": (lambda: read_file(b'{"posts":[%s0]}' % (b"0," * 4 * MB), 9), "an object"),
    "deep body": (lambda: api_body(b"[" * 10**6), "100 levels"),
    "crowded body": (lambda: api_body(b"[%s0]" % (b"[[]]," * 3 * MB)), "opening brackets"),
    "stray quotes": (lambda: read_file(b"id,text\n" + b'a","b\n' * 20_000), "quotation marks"),
    "endless row": (lambda: read_file(b"id,text\n" + b'a","b\n' * 4 * MB), "quotation marks"),
    "wide table": (lambda: read_file(b"id,text\n" + b"ab," * 2 * MB), "columns"),
    "deep query": (lambda: query("(" * 5_000 + "火"), "32 deep"),
    "long query": (lambda: query("火 " * MB), "10,000 characters"),
    "full query": (lambda: query(" OR ".join(f"火{n}" for n in range(1_000)) + " OR 火"), "read"),
    "nested query": (lambda: query(" OR ".join(NESTED_WORDS)), "read"),
    "nested phrases": (lambda: phrases(NESTED_WORDS, "火" * 30_000), " phrases"),
    "expanding post": (lambda: tokens("㌖" * 29_000 + "。火事"), "火事 燃える"),
    "open tags": (lambda: mastodon("<a "), "read"),
    "open quotes": (lambda: mastodon("<a a='"), "read"),
    "open comments": (lambda: mastodon("<!--"), "read"),
    "open ends": (lambda: mastodon("</"), "read"),
    "many tags": (lambda: mastodon("<b>火"), "the limit is 30,000"),
    "open markup": (lambda: misskey("<plain>", "$[a.", "[", "```\n", ":a", "<http://"), "read"),
    "overlapping links": (facets, "the limit is 30,000"),
}


def run_capped(name):
    # Allocated memory is capped, not address space, which also counts files mapped read-only:
    # MeCab's dictionary takes 250 MB of it for each tagger.
    data_pages = int(Path("/proc/self/statm").read_text().split()[5])
    memory = data_pages * resource.getpagesize() + EXTRA_MEMORY
    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    try:
        return str(CASES[name][0]())
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    read_file(workbook(b"", 0))  # the readers are imported once, before the forks
    for name in sys.argv[1:] or CASES:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            os.write(writing, run_capped(name)[:200].encode())
            os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            outcome = pipe.read() or "killed"
        usage = os.wait4(child, 0)[2]
        seconds, megabytes = round(usage.ru_utime + usage.ru_stime, 2), usage.ru_maxrss // 1024
        report = {"case": name, "seconds": seconds, "megabytes": megabytes, "outcome": outcome}
        print(json.dumps(report, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
