import pytest

from newsroom.posts.models import Post
from newsroom.posts.queue import SCORING_QUEUE, request_rescoring
from newsroom.rules.models import Phrase, Query, current_revision
from newsroom.scoring.batches import judge_next_batch, save_findings
from newsroom.scoring.judge import Judge, current_judge
from newsroom.versions.active import active_model

pytestmark = pytest.mark.both_setups


def test_a_report_outranks_chatter_and_records_its_judge(make_post, score_waiting):
    report = make_post("人身事故で電車が止まってる")
    chatter = make_post("今日の昼ごはんはカレー")
    link = make_post("https://example.com/")
    score_waiting()
    assert list(Post.objects.ranked()) == [report, chatter, link]
    report.refresh_from_db()
    assert (report.lead, report.lane, report.lease) == (True, None, "")
    assert (report.model_name, report.rules_revision) == (active_model().name, current_revision())
    assert (len(report.attention), max(report.attention)) == (len(report.text), 255)


def test_edited_rules_reach_the_worker(make_post, score_waiting):
    post = make_post("今夜は鍋を囲んで雪見酒")
    score_waiting()
    query = Query.objects.create(name="Hotpot", source="鍋")
    Phrase.objects.create(kind="idiom", text="雪見酒")
    request_rescoring(Post.objects.all())
    score_waiting()
    post.refresh_from_db()
    assert [match.query for match in post.query_matches.all()] == [query]
    assert (post.query_spans, post.phrases) == ([[3, 4]], [["idiom", 8, 11]])
    assert post.attention, "a post that matches a query is read in full"

    Query.objects.update(enabled=False)
    request_rescoring(Post.objects.all())
    score_waiting()
    assert not post.query_matches.exists()


def test_a_worker_that_lost_its_lease_writes_nothing(make_post):
    post = make_post("火事だ")
    claim, judge = SCORING_QUEUE.claim(), current_judge()
    request_rescoring(Post.objects.all())
    save_findings(claim, judge, {post.pk: judge.judge([post.text])[0]})
    assert Post.objects.unscored().get() == post


@pytest.fixture
def fail_on(monkeypatch):
    real = Judge.judge

    def install(is_fatal):
        def judge(self, texts, *geotags, **options):
            if any(map(is_fatal, texts)):
                raise RuntimeError("broken")
            return real(self, texts, *geotags, **options)

        monkeypatch.setattr(Judge, "judge", judge)

    return install


def test_a_post_that_breaks_the_scorer_is_set_aside(make_post, score_waiting, fail_on):
    fine, fatal = make_post(), make_post("毒")
    fail_on(lambda text: text == "毒")
    score_waiting()
    assert list(Post.objects.ranked()) == [fine]
    assert list(Post.objects.set_aside()) == [fatal]


def test_a_broken_scorer_leaves_posts_queued(make_post, score_waiting, fail_on):
    make_post()
    fail_on(lambda text: True)
    with pytest.raises(RuntimeError):
        score_waiting()
    assert Post.objects.filter(lane__isnull=False, failure="").count() == 1


PLEA = "たすけて 水がもう首まできてる 宮崎市"


def test_a_plea_without_an_incident_word_overtakes_a_surge(make_post, monkeypatch):
    monkeypatch.setattr("newsroom.scoring.batches.FIRST_STEP", 1)
    monkeypatch.setattr("newsroom.scoring.batches.STEP_SECONDS", 0)
    plea = make_post(PLEA, live=True)
    for _ in range(3):
        make_post("地震だ、揺れた", live=True)
    judge_next_batch()
    assert list(Post.objects.ranked()) == [plea]
    assert SCORING_QUEUE.claimable().count() == 3


def test_a_batch_ends_early_for_a_plea_that_arrives(make_post, monkeypatch, fail_on):
    monkeypatch.setattr("newsroom.scoring.batches.FIRST_STEP", 1)
    monkeypatch.setattr("newsroom.scoring.batches.STEP_SECONDS", 0)
    for _ in range(3):
        make_post("地震だ、揺れた", live=True)
    fail_on(lambda text: not make_post(PLEA, live=True))  # arrives during the judging
    judge_next_batch()
    assert Post.objects.ranked().count() == 1
    assert [post.text for post in SCORING_QUEUE.claimable()] == [PLEA, *["地震だ、揺れた"] * 2]


def test_a_quick_batch_stays_whole_although_it_holds_a_plea(make_post, monkeypatch):
    monkeypatch.setattr("newsroom.scoring.batches.FIRST_STEP", 1)
    monkeypatch.setattr("newsroom.scoring.batches.STEP_SECONDS", 3_600)
    for text in (PLEA, "今日の昼ごはんはカレー", "おはよう"):
        make_post(text, live=True)
    judge_next_batch()
    assert Post.objects.ranked().count() == 3


def test_a_judged_post_stores_its_grades(make_post, score_waiting):
    fire = make_post("隣の家が火事で燃えてる、中にまだ人が取り残されてる")
    tremor, chatter = make_post("地震だ、ちょっと揺れた"), make_post("今日の昼ごはんはカレー")
    score_waiting()
    assert list(Post.objects.ranked()) == [fire, tremor, chatter]
    assert [
        (post.importance, post.harm, post.damage_tags, post.subject)
        for post in Post.objects.ranked()
    ] == [("urgent", "in_danger", ["fire"], "fire"), ("routine", "", [], "quake"), ("", "", [], "")]


def test_a_slow_batch_saves_what_it_has_and_gives_back_the_rest(make_post, monkeypatch):
    monkeypatch.setattr("newsroom.scoring.batches.FIRST_STEP", 1)
    monkeypatch.setattr("newsroom.scoring.batches.BATCH_SECONDS", 0)
    for _ in range(3):
        make_post("地震だ、揺れた", live=True)
    judge_next_batch()
    assert (Post.objects.ranked().count(), SCORING_QUEUE.claimable().count()) == (1, 2)
