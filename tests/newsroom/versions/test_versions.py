import json
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from classifier.card import CARD_FILE, WEIGHTS_FILE, ModelError
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.versions.activation import promote, roll_back, set_threshold
from newsroom.versions.active import active_model
from newsroom.versions.models import Version
from newsroom.versions.storage import starter_version, store_version
from tests.tiny_model import save_tiny_model

pytestmark = [pytest.mark.both_setups, pytest.mark.usefixtures("tiny_starter")]


@pytest.fixture
def folder(tmp_path):
    return save_tiny_model(tmp_path / "bears", "bears", lead="熊")


@pytest.fixture
def bears(folder):
    return store_version(folder, Version.Origin.ADDED)


def judged():
    return list(Post.objects.order_by("id").values_list("model_name", "lead"))


def test_workers_switch_and_score_recent_posts_again(bears, make_post, score_waiting, editor):
    make_post("熊だ")
    reviewed = make_post("熊だ")
    make_post("熊だ", received_at=timezone.now() - timedelta(days=3))
    score_waiting()
    promote(bears)
    score_waiting()
    assert judged() == [("bears", True), ("bears", True), ("starter", False)]
    verdict = give_verdict(Post.objects.get(pk=reviewed.pk), editor, "noise")
    roll_back()
    undo_verdict(verdict, editor)
    score_waiting()
    assert judged() == [("starter", False)] * 3
    verdict.refresh_from_db()
    assert (verdict.model_name, verdict.model_lead) == ("bears", True)


def test_rolling_back_walks_back_through_models_with_their_thresholds(bears, folder):
    set_threshold(0.7)
    promote(bears)
    set_threshold(0.2)
    promote(store_version(folder, Version.Origin.ADDED))
    seen = [active_model()]
    for _ in range(2):
        roll_back()
        seen.append(active_model())
    assert [(m.name, m.threshold) for m in seen] == [
        ("bears-2", 0.5),
        ("bears", 0.2),
        ("starter", 0.7),
    ]
    with pytest.raises(ModelError, match="no earlier model"):
        roll_back()


def test_a_switch_that_changes_the_threshold_says_so(bears, admin, client_for):
    set_threshold(0.7)
    page = client_for(admin).post(reverse("admin:promote", args=[bears.pk]), follow=True)
    assert "The threshold has changed with the model, from 70 to 50." in page.text


def test_a_new_threshold_changes_what_is_flagged(make_post, score_waiting):
    post = make_post("火事かな")
    score_waiting()
    post.refresh_from_db()
    for threshold, lead in (((1 + post.score) / 2, False), (post.score / 2, True)):
        set_threshold(threshold)
        score_waiting()
        assert judged() == [("starter", lead)]


def test_a_new_release_leaves_stored_versions_as_they_are(bears, tmp_path, monkeypatch):
    promote(bears)
    newer = save_tiny_model(tmp_path / "newer", "starter", lead="停電")
    monkeypatch.setattr("classifier.starter.MODEL", newer)
    assert (starter_version().name, active_model().name) == ("starter-2", "bears")
    roll_back()
    assert [each.lead for each in active_model().load().score(["火事だ", "停電だ"])] == [
        True,
        False,
    ]


def test_a_version_cannot_be_changed(bears):
    with pytest.raises(TypeError):
        bears.save()


def test_a_damaged_version_is_refused_and_the_active_model_stays(bears, admin, client_for):
    bears.pieces.update(content=b"rot")
    page = client_for(admin).post(reverse("admin:promote", args=[bears.pk]), follow=True)
    assert "bears is damaged" in page.text
    assert active_model().name == "starter"


def cut_weights(folder):
    (folder / WEIGHTS_FILE).write_bytes((folder / WEIGHTS_FILE).read_bytes()[:100])


def misfit_card(folder):
    card = json.loads((folder / CARD_FILE).read_text())
    card["members"][0]["config"]["rank"] = 3
    (folder / CARD_FILE).write_text(json.dumps(card))


@pytest.mark.parametrize("damage", [cut_weights, misfit_card])
def test_a_damaged_folder_is_refused(folder, damage):
    damage(folder)
    with pytest.raises(CommandError, match="is damaged"):
        call_command("versions", "--add", folder)
    assert [version.name for version in Version.objects.all()] == ["starter"]


def test_the_command_adds_promotes_and_exports(folder, tmp_path, capsys):
    call_command("versions", "--add", folder)
    call_command("versions", "--promote", "bears")
    assert "* bears (added)" in capsys.readouterr().out
    call_command("versions", "--export", "bears", tmp_path / "out")
    for name in (CARD_FILE, WEIGHTS_FILE):
        assert (tmp_path / "out" / name).read_bytes() == (folder / name).read_bytes()


def test_a_second_click_does_not_roll_back_twice(bears, folder, admin, client_for):
    promote(bears)
    promote(later := store_version(folder, Version.Origin.ADDED))
    for _ in range(2):
        client_for(admin).post(reverse("admin:roll_back", args=[later.pk]))
    assert active_model().name == "bears"


def test_only_a_version_out_of_use_can_be_deleted(bears, folder, admin, client_for):
    promote(bears)
    spare = store_version(folder, Version.Origin.ADDED)
    for version, status in ((bears, 403), (starter_version(), 403), (spare, 302)):
        address = reverse("admin:versions_version_delete", args=[version.pk])
        assert client_for(admin).post(address, {"post": "yes"}).status_code == status
    assert Version.objects.count() == 2
