from datetime import timedelta

import pytest

from newsroom.dashboard import figures
from newsroom.dashboard.figures import period_of
from newsroom.posts.counting import rebuild_counts
from newsroom.posts.models import Annotation
from newsroom.posts.verdicts import undo_verdict
from newsroom.rules.models import Mute, Query, QueryMatch

pytestmark = pytest.mark.both_setups

MINUTE = timedelta(minutes=1)


@pytest.fixture
def week(make_post, editor, team_lead):
    """Five posts that came at the stroke of midnight yesterday, and one a minute before."""
    period = period_of(7)
    midnight = period.edges[-3]
    Query.objects.all().delete()
    smoke = Query.objects.create(name="Smoke", source="煙")

    def verdict(post, said, minutes, by=editor, **fields):
        given = midnight + minutes * MINUTE
        return Annotation.objects.create(
            post=post, editor=by, verdict=said, model_lead=post.lead, created_at=given, **fields
        )

    make_post(score=0.1, received_at=midnight - MINUTE)
    right, wrong, relay, undone, missed = (
        make_post(score=score, received_at=midnight) for score in (0.9, 0.9, 0.9, 0.9, 0.1)
    )
    verdict(right, "lead", 2)
    verdict(right, "lead", 50, by=team_lead)
    verdict(wrong, "noise", 4)
    verdict(relay, "relay", 6)
    undo_verdict(verdict(undone, "noise", 1), editor)
    verdict(missed, "lead", 30, category="rail")
    for post in (right, wrong, undone):
        QueryMatch.objects.create(query=smoke, post=post)
    rebuild_counts()
    return period


def table(figures):
    return {label: cells for label, *cells in figures.bars().rows}


def test_days_are_those_of_the_desks_zone(week):
    assert figures.volume(week).series[0].values == [0, 0, 0, 0, 1, 5, 0]


def test_a_post_waits_until_its_first_verdict(week):
    assert table(figures.time_to_verdict(week))[week.labels[-2]] == ["4", "30", "4"]


def test_precision_counts_each_flagged_post_once_and_leaves_relays_out(week):
    rows = table(figures.precision(week))
    assert (rows[week.labels[-2]], rows[week.labels[-1]]) == (["50%", "1", "2"], ["–", "0", "0"])


def test_the_editors_category_wins(week):
    rows = table(figures.leads_by_category(week))
    assert (rows["Fire"], rows["Rail"]) == (["1", "4"], ["1", "0"])


def test_a_muted_authors_leads_are_not_counted_as_flagged(week, make_post):
    make_post(score=0.9, author="Bot")
    make_post(score=0.9, author="Ann")
    rebuild_counts()
    Mute.objects.bulk_create([Mute(author="bot"), Mute(author="ann", network="elsewhere")])
    assert table(figures.leads_by_category(week))["Fire"] == ["1", "5"]


def test_yield_includes_the_leads_that_no_query_caught(week):
    rows = table(figures.query_yield(week))
    assert rows == {"Smoke": ["1", "1", "3"], "No query": ["1", "0", "–"]}


@pytest.mark.parametrize("days", ["1", "7", "30", "soon"])
def test_the_page_has_its_charts_from_a_few_queries(
    week, client_for, team_lead, django_assert_max_num_queries, days
):
    client = client_for(team_lead)
    with django_assert_max_num_queries(15):
        assert client.get("/dashboard/", {"days": days}).text.count("<figure") == 7


def test_an_empty_desk_has_nothing_to_show(client_for, admin):
    assert client_for(admin).get("/dashboard/").text.count("Nothing to show") == 7
