from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsroom.sources.networks.feeds import UnreadableFeed, read_items
from tests.jma_bulletins import BOMB

NINE_IN_JAPAN = datetime(2026, 3, 2, 0, 0, tzinfo=UTC)
RSS = """<rss version="2.0"><channel><item><title>髙松市で火事 & 停電</title><link>{link}</link>
    <description>&lt;p&gt;①けが人なし&lt;script&gt;x()&lt;/script&gt;&lt;/p&gt;</description>
    <pubDate>{date}</pubDate></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><title>a &lt;b&gt; c</title>
    <link href="https://news.test/1"/><updated>2026-03-02T09:00:00+09:00</updated></entry></feed>"""
RDF = """<rdf:RDF xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><channel/><item rdf:about="1">
    <title>a</title><link>/1</link><dc:date>2026-03-02T00:00:00Z</dc:date></item></rdf:RDF>"""


def items(body, charset=""):
    body = body.encode() if isinstance(body, str) else body
    return read_items(body, charset, "https://news.test/rss", "news-feed", "新聞")


@pytest.mark.parametrize(("xml", "text"), [(ATOM, "a <b> c"), (RDF, "a")], ids=["atom", "rdf"])
def test_it_reads_atom_and_rss_1(xml, text):
    [item] = items(xml)
    assert (item.text, item.url, item.created_at) == (text, "https://news.test/1", NINE_IN_JAPAN)


@pytest.mark.parametrize("zone", ["+0900", "JST", ""])
def test_it_reads_a_sloppy_japanese_feed(zone):
    xml = RSS.format(link="javascript:x()", date=f"Mon, 02 Mar 2026 09:00:00 {zone}")
    [item] = items(f'<?xml version="1.0" encoding="Shift_JIS"?>{xml}'.encode("cp932"))
    assert item.text == "髙松市で火事 & 停電\n①けが人なし"
    assert (item.url, item.created_at) == ("", NINE_IN_JAPAN)


def test_notices_that_share_a_link_are_told_apart():
    one, other = (RSS.format(link="/", date=f"2026/03/02 09:0{minute}") for minute in (0, 5))
    assert items(one)[0].id == items(one)[0].id != items(other)[0].id


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-7", "cp037"])
def test_no_encoding_hides_an_entity_bomb(encoding):
    with pytest.raises(UnreadableFeed, match="ENTITY"):
        items(BOMB.encode(encoding), encoding)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([RSS, ATOM, RDF]), st.integers(0, 300), st.text("<>&#;/\"'x9!\0", max_size=9)
)
def test_a_damaged_feed_is_read_or_refused(xml, at, damage):
    with suppress(UnreadableFeed):
        assert all(item.text for item in items(xml[:at] + damage + xml[at:]))
