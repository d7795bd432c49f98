import re

import pytest

from newsroom.desk.board import add_column
from newsroom.posts.choices import damage_bits
from tests.watching import column_html, pushed_html

pytestmark = pytest.mark.both_setups


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


def shown(html):
    return {int(id) for id in re.findall(r'<article[^>]* data-post="(\d+)"', html)}


def tags(html):
    return re.findall(
        r'<(?:span|li) class="tag ?([^"]*)"[^>]*>([^<]*)<',
        html.partition("<article")[2].partition("</article>")[0],
    )


def test_a_card_shows_its_grade_and_why(client, make_post):
    marks = {"importance": "news", "harm": "hurt", "damage": damage_bits(["power", "fire"])}
    sure, doubtful = (make_post(score=score, hypothesis=True, **marks) for score in (0.9, 0.2))
    page = client.get(f"/posts/{sure.pk}/").text
    assert tags(page) == [
        ("grade news", "News"),
        ("danger", "Someone hurt"),
        ("", "Fire"),
        ("", "Fire or smoke"),
        ("", "Power out"),
    ]
    assert "Reads as a supposition" not in page
    assert all("outline" in style for style, _ in tags(client.get(f"/posts/{doubtful.pk}/").text))


def test_lists_and_columns_filter_by_grade_harm_damage_and_categories(client, editor, make_post):
    fire, rail, quake = (
        make_post(score=0.9, **fields).pk
        for fields in (
            {"importance": "urgent", "harm": "hurt", "damage": damage_bits(["fire", "gas"])},
            {"category": "rail", "importance": "routine"},
            {"category": "quake", "importance": "news", "damage": damage_bits(["building"])},
        )
    )
    for number, (filters, expected) in enumerate(
        {
            "importance=news": {fire, quake},
            "harm=hurt&harm=in_danger": {fire},
            "damage=gas,building": {fire, quake},
            "category=rail&category=quake": {rail, quake},
            "not_category=rail,quake": {fire},
            "category=": {fire, rail, quake},
        }.items()
    ):
        assert shown(client.get(f"/posts/?{filters}").text) == expected
        client.post("/board/add/", f"name={number}&{filters}", "application/x-www-form-urlencoded")
        assert shown(column_html(client, editor.columns.last())) == expected
    assert shown(column_html(client, add_column(editor, "Old", "category=rail"))) == {rail}
    assert "Damage: Select a valid choice. smoke" in client.get("/posts/?damage=smoke").text


def test_a_colleagues_page_learns_of_a_correction_and_its_undo(
    client, client_for, team_lead, make_post
):
    post, colleague = make_post(score=0.9, importance="routine"), client_for(team_lead)

    def pushed():
        return pushed_html(colleague, f"/cards/?posts={post.pk}", team_lead)

    fields = {"posts": post.pk, "field": "importance", "value": "urgent"}
    answer = client.post("/corrections/", fields).json()
    assert 'data-do="undoCorrection"' in answer["cards"][str(post.pk)]
    corrected = pushed()
    assert tags(corrected)[0] == ("grade urgent", "Urgent")
    assert "editor: Urgent" in corrected
    assert 'data-do="undoCorrection"' not in corrected

    undo = {"corrections": answer["given"][str(post.pk)]}
    assert colleague.post("/corrections/undo/", undo).status_code == 403
    client.post("/corrections/undo/", undo)
    assert tags(pushed())[0] == ("grade routine", "Routine")
    assert "<del>Urgent</del>" in client.get(f"/posts/{post.pk}/").text
