import pytest

from newsroom.posts.choices import damage_bits

pytestmark = pytest.mark.both_setups

KEYS = ("importance", "harm", "damage", "subject", "priority")


def grades(api, post):
    found = api.get(f"posts/{post.pk}/").json()
    return [found[key] for key in KEYS]


def test_a_correction_is_made_once_and_undone(api, make_post):
    post = make_post(score=0.9, damage=damage_bits(["gas"]))
    assert grades(api, post) == [None, None, ["gas"], None, 0.9]
    body = {"post": post.pk, "field": "harm", "value": "hurt"}
    made, again = (api.post("corrections/", body).json() for _ in range(2))
    assert api.get("posts/").json()["results"][0]["corrections"] == [made] == [again]
    assert grades(api, post) == ["news", "hurt", ["gas"], None, 3.2]
    assert api.post(f"corrections/{made['id']}/undo/").status_code == 204
    assert grades(api, post) == [None, None, ["gas"], None, 0.9]
    for fault in ({"value": "urgent"}, {"field": "score"}, {"post": post.pk + 1}):
        assert api.post("corrections/", body | fault).status_code == 400


def test_lists_take_several_values_and_page_by_priority(api, make_post):
    fire, rail, quake = (
        make_post(score=score, priority=priority, category=category).pk
        for score, priority, category in [(0.6, 3, "fire"), (0.8, 2, "rail"), (0.9, 1, "quake")]
    )

    def ids(**parameters):
        return [post["id"] for post in api.walk("posts/ranked/", limit=1, **parameters)]

    assert ids() == [fire, rail, quake]
    assert ids(order="score") == [quake, rail, fire]
    assert ids(category=["fire", "quake"]) == ids(category="fire,quake") == [fire, quake]
    assert ids(category="rail") == ids(not_category="fire,quake") == [rail]
    refusal = api.get("posts/", {"damage": "fire,smoke"})
    assert refusal.status_code == 400
    assert "smoke" in refusal.json()["detail"]
