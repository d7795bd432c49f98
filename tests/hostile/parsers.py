"""What must hold for each parser on any input. Each check lets only that parser's refusal by."""

import io
import json
from contextlib import suppress
from datetime import UTC
from itertools import islice

from classifier.signals.parsers import locate, read_lattice
from classifier.text.query import QueryMatcher
from classifier.text.query_syntax import QuerySyntaxError, parse
from newsroom.formats.tables import UnreadableFile, read_rows, table_chunks
from newsroom.formats.times import read_time
from newsroom.posts.events import embedded_post
from newsroom.posts.incoming import InvalidPost
from newsroom.posts.storing import content_of
from newsroom.sources.files.entries import Layout, Rejected, RowNote
from newsroom.sources.files.formats import open_posts
from newsroom.sources.networks import mastodon, mfm
from tests.mock_services.records import commit, note, status, x_post, x_reply


def check_query(text):
    try:
        query = parse(text)
    except QuerySyntaxError as error:
        position = error.position
    else:
        spans = QueryMatcher({"query": query}).match(text).get("query", ())
        assert all(0 <= start < end <= len(text) for start, end in spans)
        return
    assert 0 <= position <= len(text)


def check_mfm(text):
    plain = mfm.plain_text(text)
    assert len(plain) <= len(text)
    assert plain == text.strip() or not set(text).isdisjoint("<`[*~:")


def check_html(text):
    with suppress(InvalidPost):
        plain = mastodon.plain_text(text)
        assert len(plain) <= len(text)
        assert "\n\n\n" not in plain


def check_lattice(text):
    try:
        sentences = list(read_lattice(text))
    except ValueError:
        return
    for chunks in sentences:
        surfaces = ["".join(chunk.surfaces) for chunk in chunks]
        sentence = "".join(surfaces)
        for found, surface in zip(locate(chunks, sentence), surfaces, strict=True):
            assert sentence[found.start : found.end] == surface
            assert found.head is None or found.head < len(chunks)


def check_time(text):
    if time := read_time(text):
        assert time.tzinfo is UTC
        assert read_time(time.isoformat()) == time


def check_cell(text):
    file = b"".join(table_chunks("csv", ["a", "b"], [[text, "end"]]))
    assert [row.cells for row in read_rows(io.BytesIO(file))] == [["a", "b"], [text, "end"]]


def entries_of(content, most=None):
    with open_posts(io.BytesIO(content), Layout(), labels=True) as file:
        yield from islice(file.entries, most)


def check_file(text):
    with suppress(UnreadableFile):
        for entry in entries_of(text.encode(errors="surrogateescape")):
            if isinstance(entry, Rejected | RowNote):
                str(entry).encode()  # it is shown and stored
            elif post := embedded_post(entry.event):
                stored = content_of(post)
                json.dumps([stored, post.lat, post.lon], allow_nan=False)
                links = [item[key] for item in stored["media"] for key in ("url", "preview_url")]
                assert all(
                    link.lower().startswith(("http://", "https://"))
                    for link in filter(None, [stored["url"], *links])
                )


_OWN = {"text": "火事", "id": 1, "created_at": "2026/3/1 21:30", "lat": 35.6, "lon": "139,7"}
_OWN |= {"url": "https://a.example/1", "media": [{"kind": "image", "url": "http://a.example/2"}]}
_RECORDS = [_OWN, {"posts": [_OWN]}, x_reply([x_post(1)]), commit(1), status(1), note(1)]

# Each check, with sound inputs to start from.
CHECKS = {
    check_query: ['(火事 OR 「黒い 煙」) AND -ゲーム NOT "ｶﾞｽ"', "ー映画 #火事 lang:ja"],
    check_mfm: [
        "$[x2 **火事**] <plain>~~a~~</plain> :fire: `a` ?[現場](https://a.example)",
        "$[ruby 冠水 かんすい] ```a\nb``` <small><https://a.example></small>",
    ],
    check_html: [
        '<p>火事<br /><a href="https://a.example"><span>a&amp;&#x41;</span></a></p>',
        "<ruby>火<rt>ひ</rt></ruby><!-- a --><![CDATA[b]]><script>c</script><?d>",
    ],
    check_lattice: ["* 0 1D 0/1 0.5\n火事\t名詞\nが\t助詞\n* 1 -1D 0/0 0.0\n怖い\t形容詞\nEOS\n"],
    check_time: [
        *("令和8年3月1日(日) 午後9時30分 JST", "2026-03-01T21:30:05.5+09:00", "46082.5"),
        *("Sun Mar 01 21:30:00 +0000 2026", "1772368200000", "20260301213005"),
    ],
    check_cell: ['=1+"2",\t\r\n\'0123;', "火事"],
    check_file: [
        *(json.dumps(record, ensure_ascii=False) for record in _RECORDS),
        json.dumps([_OWN, _OWN], indent=1),
        f"event: update\ndata: {json.dumps(status(1))}\n\n",
        'id,投稿日,時刻,本文,url,label\n1.2E+18,2026/3/1,21:30,"火事,\n""煙""",https://x.com/a/status/1,lead',
        'sep=;\n題\nid;text;media\n="1";火事;[]\n',
        "text\tlat\tlon\trepost_count\n火事\t35,6\t139\t1,000\n",
    ],
}
