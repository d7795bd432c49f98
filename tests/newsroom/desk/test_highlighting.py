import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.text.normalise import readable
from newsroom.desk.highlighting import Segment, highlight
from newsroom.posts.models import Post
from newsroom.scoring.batches import pack_attention

FAMILY = "👨‍👩‍👧"


def attending_to(text, wanted):
    normalised = readable(text)
    weights = normalised.spread([float(char in wanted) for char in normalised.text])
    return Post(text=text, attention=pack_attention(weights))


def test_it_stays_aligned_through_links_mentions_half_width_kana_and_emoji():
    before = f"@someone https://example.com/a {FAMILY}㍿の"
    assert highlight(attending_to(f"{before}ｶﾞｽ臭い", "ガス")) == [
        Segment(before),
        Segment("ｶﾞｽ", level=4),
        Segment("臭い"),
    ]


def test_a_faint_weight_shows_only_beside_a_stronger_one():
    post = Post(text="駅の前で火事だ", attention=bytes([90, 0, 90, 0, 255, 90, 60]))
    assert highlight(post) == [
        Segment("駅の前で"),
        Segment("火", level=4),
        Segment("事", level=1),
        Segment("だ"),
    ]


def test_marks_overlap():
    post = Post(text="火の車だ", query_spans=[[0, 1]], phrases=[["idiom", 0, 3]])
    assert [(run.text, run.classes) for run in highlight(post)] == [
        ("火", "queried phrase"),
        ("の車", "phrase"),
        ("だ", ""),
    ]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([FAMILY, "🇯🇵", "ｶﾞ", "か\u3099", "火", "\r\n", "1️⃣"])), st.data())
def test_runs_rebuild_the_text_and_never_split_a_cluster(pieces, data):
    text = "".join(pieces)
    attention = data.draw(st.binary(min_size=len(text), max_size=len(text)))
    runs = highlight(Post(text=text, attention=attention, query_spans=[[1, 2]][: len(text) // 2]))
    assert [cluster for run in runs for cluster in regex.findall(r"\X", run.text)] == pieces


def test_a_run_of_flags_is_split_between_flags():
    post = Post(text="🇯🇵" * 15_000, query_spans=[[20_001, 20_002]])
    assert [len(run.text) for run in highlight(post)] == [20_000, 2, 9_998]


def test_overlapping_spans_give_one_segment():
    spans = [[start, 30_000] for start in range(30_000)]
    assert highlight(Post(text="火" * 30_000, query_spans=spans)) == [
        Segment("火" * 30_000, queried=True)
    ]
