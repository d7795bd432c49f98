import pytest

from classifier.grouping import guesses
from classifier.grouping.profile import Profile
from classifier.training.guesses import fit_guesses, place_roles
from tests.classifier.grouping.test_sorter import clues_of


def profile_of(text, category="fire", **options):
    return Profile.of(clues_of(text, 0, category, **options))


@pytest.mark.parametrize(
    ("text", "place", "likely"),
    [
        ("沼津市で火事。浜松市から来たところなのに", "沼津市", "浜松市"),
        ("姫路市から遊びに来たのに店が燃えてる", "", "姫路市"),
        ("取手市に帰る途中、目の前で火事", "", "取手市"),
        ("熊谷市の自宅の向かいが燃えてる", "熊谷市", ""),
    ],
)
def test_a_place_named_in_passing_is_only_a_hint(text, place, likely):
    profile = profile_of(text)
    assert (profile.whereabouts()[0], profile.likely_place()) == (place, likely)


def test_a_plea_keeps_its_only_place_however_it_is_named():
    plea = profile_of("輪島市から 家がつぶれて出られない", "quake", life_at_risk=True)
    assert plea.whereabouts()[0] == "輪島市"


def test_an_editors_category_outweighs_the_wording():
    topics = profile_of("空が赤い、煙くさい", "crime", category_is_certain=True).topics
    assert max(topics, key=topics.get).endswith("crime")


def test_each_marked_name_is_an_example_that_hides_the_other_marks():
    assert [(text, roles) for text, roles, _ in place_roles(["☆から★へ、◇も"])] == [
        ("^★から☆へ、☆も", ["elsewhere"]),
        ("^☆から★へ、☆も", ["scene"]),
    ]


def test_a_vague_post_learns_the_topic_of_its_story(monkeypatch):
    stories = {"fire": ["家が燃えてる", "空が赤い"], "animal": ["熊がいる", "犬が吠えてる"]}
    rows = [
        {"story": f"{subject}-{number}", "verdict": "lead", "importance": "2"} | post
        for number in range(30)
        for subject, (plain, vague) in stories.items()
        for post in ({"text": plain, "subject": subject}, {"text": vague, "subject": "unexplained"})
    ]
    weights = fit_guesses(rows, [])
    monkeypatch.setattr(guesses, "shipped_weights", lambda: weights)
    for subject, (_, vague) in stories.items():
        assert guesses.guess("topic", vague)[f"news {subject}"] > 0.9
