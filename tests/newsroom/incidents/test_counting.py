"""An incident's counts, grade, rank and headline."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.incidents import counting, merging
from newsroom.incidents.briefing import brief
from newsroom.incidents.models import Incident, Report
from newsroom.incidents.recounting import recount
from newsroom.incidents.selection import IncidentSelection
from newsroom.incidents.tally import TallyEntry
from newsroom.incidents.verification import verify
from newsroom.posts.corrections import correct_posts
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from tests.incident_posts import IN_DANGER, PLEA, arrive, group, incident_of, tell

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]

ROUTINE, NEWS = {"importance": "routine"}, {"importance": "news", "priority": 3}
DENIAL = {"verdict": "noise", "score": 0.01, "denies": True}


def listed(**filters):
    return list(IncidentSelection(**filters).incidents())


def tremors(count):
    posts = arrive([f"仙台市、揺れた {n}回目" for n in range(count)], "quake", **ROUTINE)
    group()
    return posts


@pytest.mark.parametrize("seed", range(2))
def test_counting_each_change_gives_what_counting_from_scratch_does(seed, editor):
    chance = random.Random(seed)
    texts = [PLEA.format("中野区"), "中野区で火事", "中野区で家が燃えてる", "札幌市で火事"]

    def post():
        judged = chance.choice([{}, {}, NEWS, {"verdict": "relay"}, DENIAL])
        author, picture = chance.choice(["ann", "ben", None]), chance.choice(["", "https://a.test"])
        tell(
            chance.choice(texts), author=author, picture=picture, ago=chance.randrange(9), **judged
        )

    def some():
        return chance.choice(Post.objects.present().order_by("id"))

    def split():
        report = chance.choice(Report.objects.order_by("id"))
        if report.incident.witnesses > 1:
            merging.split(report.incident, editor, [report.post_id])

    def merge():
        if len(both := listed()[:2]) == 2:
            merging.merge(both[0], editor, both[1])

    changes = [
        lambda: give_verdict(some(), editor, chance.choice(["lead", "noise", "relay"])),
        lambda: verify(some(), editor, state=chance.choice(["false", ""])),
        lambda: erase_posts(Post.objects.filter(pk=some().pk)),
        split,
        merge,
    ]

    def state():
        incidents = Incident.objects.filter(merged_into=None).values_list("id", "counts", "rank")
        return sorted(incidents), sorted(Report.objects.values_list("id", "standing"))

    tell("中野区で火事")
    for _ in range(12):
        post()
        post()
        chance.choice(changes)()
        group()
        counted = state()
        recount(list(Incident.objects.values_list("id", flat=True)))
        assert counted == state()


def test_a_new_post_and_a_verdict_read_no_more_of_a_large_incident(monkeypatch, editor):
    first, *_ = tremors(150)
    assert incident_of(first).witnesses == 150
    read, rows = counting._rows, []
    monkeypatch.setattr(counting, "_rows", lambda *a, **k: rows.extend(got := read(*a, **k)) or got)
    last = tell("仙台市、また揺れた", "quake")
    give_verdict(first, editor, "noise")
    group()
    assert {TallyEntry(*row).post for row in rows} == {first.pk, last.pk}
    assert incident_of(first).witnesses == 150


def test_a_large_quake_keeps_every_prefecture_that_felt_it(editor):
    first, *_ = tremors(60)
    tell("盛岡市も揺れた", "quake")
    arrive([f"仙台市でまた揺れた、{n}度目" for n in range(60)], "quake")
    group()
    give_verdict(first, editor, "noise")
    group()
    assert incident_of(first).place == "宮城県・岩手県"


def test_importance_ranks_before_freshness_and_crowd():
    crowd = incident_of(tremors(20)[0])
    fire = incident_of(tell("那覇市で家が燃えてる", ago=600, **NEWS))
    plea = incident_of(tell(PLEA.format("珠洲市"), "other", ago=1200))
    assert listed() == [plea, fire, crowd]
    assert [each.importance for each in listed()] == ["urgent", "news", "routine"]
    assert fire.news_relays == 0
    assert listed(importance="news") == [plea, fire]


def test_a_lone_post_from_nowhere_leads_only_if_it_is_a_clear_plea():
    arrive(["那覇市で火事", "那覇市で家が燃えてる", "那覇市の火事、煙すごい"], ago=60, **NEWS)
    plea = tell("川に流された、助けて", "other", ago=300, **IN_DANGER)
    shot = tell("犯人が銃を撃った", "crime", importance="urgent")
    first, second, third = listed()
    assert (first, second.place, third) == (incident_of(plea), "那覇市", incident_of(shot))


def test_one_misgraded_post_among_many_is_outweighed_unless_an_editor_graded_it(editor):
    first, *_ = tremors(100)
    stray = tell("仙台市、揺れて死ぬかと思った", "quake", importance="urgent", harm="", priority=4)
    assert incident_of(stray) == incident_of(first)
    assert incident_of(first).importance == "routine"
    correct_posts([first.pk], editor, "importance", "news")
    group()
    assert incident_of(first).importance == "news"


def test_the_headline_tells_of_harm_and_the_gravest_post_is_quoted():
    tell("中野区で火事、電池を買っておこう", score=0.99, importance="notable")
    hurt = tell("中野区の火事、住人がやけどした", score=0.7, harm="hurt", **NEWS)
    incident = incident_of(hurt)
    assert (incident.headline, incident.best_post) == ("Fire, 中野区: someone hurt", hurt)


@pytest.mark.parametrize("refuted_by", ["denial", "editor"])
def test_a_hoax_leaves_the_top(refuted_by, editor):
    real = incident_of(tell("那覇市で家が燃えてる", ago=300, **NEWS))
    hoax = tell("渋谷区のビルが燃えて人が閉じ込められてる", **IN_DANGER)
    assert listed()[0] == incident_of(hoax)
    if refuted_by == "denial":
        tell("渋谷区のビルが燃えてるというのはデマです", **DENIAL)
    else:
        verify(hoax, editor, state="false")
    assert listed() == [real, incident_of(hoax)]
    assert incident_of(hoax).doubted


def test_a_verified_post_outweighs_its_denial(editor):
    post = tell("中野区で火事", **NEWS)
    assert incident_of(tell("中野区の火事はデマです", **DENIAL)).doubted
    verify(post, editor, state="verified")
    assert not incident_of(post).doubted


def test_one_denial_does_not_outweigh_two_witnesses():
    for text in ("中野区で火事", "中野区で家が燃えてる"):
        tell(text, **NEWS)
    incident = incident_of(tell("中野区の火事はデマです", **DENIAL))
    assert (incident.denials, incident.doubted) == (1, False)


def test_an_import_is_active_when_its_posts_were_written():
    old = incident_of(tell("中野区で火事", ago=3 * 1440, live=False))
    recent = incident_of(tell("那覇市で火事", ago=60, live=False))
    assert (listed(hours=24), listed()) == ([recent], [recent, old])


def test_a_reply_that_parrots_a_witness_is_neither_counted_nor_quoted():
    witness = tell("中野区の倉庫が燃えてる 煙がすごい", ago=9)
    reply = {"reply_to": witness.external_id}
    new = reply | {"author_created_at": timezone.now() - timedelta(days=2)}
    bot = tell("中野区の倉庫が燃えているのですね！素敵な週末を", sent=new, score=0.99, **NEWS)
    tell("中野区の倉庫、隣の工務店にも火が移った", sent=reply)
    incident = incident_of(witness)
    assert (bot.has_new_account, bot.report.standing) == (True, "parrot")
    assert (incident.witnesses, incident.parrots) == (2, 1)
    assert incident.best_post != bot
    assert bot.text not in brief(incident)


def test_a_plea_in_reply_to_a_plea_is_no_parrot():
    first = tell("家が崩れて下敷きです、助けて", "other", **IN_DANGER)
    sent = {"reply_to": first.external_id, "author_created_at": timezone.now()}
    second = tell("うちも家が崩れた。私も下敷きで動けない、助けて", "other", sent=sent, **IN_DANGER)
    assert second.report.standing == "witness"
