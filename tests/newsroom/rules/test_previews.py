from django.utils import timezone

from newsroom.rules.models import Phrase, Query
from newsroom.rules.phrase_preview import PhrasePreview
from newsroom.rules.query_preview import preview_query
from newsroom.rules.rescoring import RECENT
from newsroom.rules.samples import MatchedPost, Sample


def test_a_query_is_measured_against_the_verdicts(reviewed, make_post):
    Query.objects.all().delete()
    Query.objects.create(name="Other", source="線路")
    saved = Query.objects.create(name="Animals", source="熊")
    reviewed("庭に熊がいる")
    reviewed("線路に熊がいる")
    reviewed("熊本に行きたい", "noise")
    reviewed("猪が走ってる")
    reviewed("猪が出たとのニュース", "relay")
    reviewed("隣が燃えてる")
    make_post("猪鍋")

    preview = preview_query("猪", saved)
    assert (preview.saved.precision, preview.saved.recall) == (2 / 3, 2 / 4)
    assert (preview.draft.precision, preview.draft.recall) == (1, 1 / 4)
    assert (len(preview.saved.recent), len(preview.draft.recent)) == (3, 3)
    assert (preview.lost.leads, preview.lost.noise, preview.lost.leads_alone) == (2, 1, 1)
    assert (len(preview.gained.examples), preview.gained.leads) == (3, 1)
    assert preview.gained.examples[0].sample.text == "猪が走ってる"
    assert len(preview_query("熊", saved, enabled=False).lost.examples) == 3


def test_only_posts_that_saving_reaches_are_gained_or_lost(reviewed, lead_client):
    saved = Query.objects.create(name="Animals", source="熊")
    for text in ("先週の熊", "先週の猪"):
        reviewed(text, received_at=timezone.now() - 2 * RECENT)
    reviewed("今日の猪")
    page = lead_client.post(f"/rules/queries/{saved.pk}/preview/", {"source": "猪", "enabled": "1"})
    preview = page.context["preview"]
    assert [
        [example.sample.text for example in difference.examples]
        for difference in (preview.gained, preview.lost, preview.older_gained, preview.older_lost)
    ] == [["今日の猪"], [], ["先週の猪"], ["先週の熊"]]
    assert "would have missed" in page.text
    assert "Would lose" not in page.text


def test_the_preview_points_out_a_mistyped_operator(lead_client):
    page = lead_client.post("/rules/queries/new/preview/", {"source": "火事OR火災"})
    assert "put spaces around OR" in page.text


def test_without_verdicts_there_is_no_precision(make_post):
    make_post("熊")
    draft = preview_query("熊").draft
    assert (len(draft.recent), draft.precision, draft.recall) == (1, None, None)


def test_a_phrase_hits_a_lead_only_where_a_worker_would_mark_it(reviewed):
    lead = reviewed("駅前が火の海になってる、竜巻も見える")
    reviewed("ゲームで火の海", "noise")
    idiom = Phrase(kind="idiom", text="火の海", folded="火の海")
    title = Phrase(kind="virtual", text="竜巻", folded="竜巻")
    trial = PhrasePreview([idiom, title])
    assert [hit.sample.post_id for hit in trial.leads_hit(idiom)] == [lead.pk]
    assert trial.leads_hit(title) == []
    assert "named as a work" in trial.condition(title)


def test_a_phrase_inside_a_longer_one_is_warned_of_too(reviewed):
    reviewed("駅前が赤い海みたいに燃えてる")
    phrases = [Phrase(kind="idiom", text=text, folded=text) for text in ("赤い海", "赤い海みたい")]
    trial = PhrasePreview(phrases)
    assert [len(trial.leads_hit(phrase)) for phrase in phrases] == [1, 1]


def test_an_example_is_cut_around_marks_that_may_overlap():
    text = "あ" * 100 + "火事場" + "い" * 300
    pieces = MatchedPost(Sample(1, text), ((100, 102), (101, 103))).pieces
    assert "".join(piece for piece, marked in pieces if marked) == "火事場"
    assert "".join(piece for piece, _ in pieces) == f"…{text[40:220]}…"
