import json
from datetime import datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from classifier.training.progress import Step
from classifier.training.retraining.outcome import Objection
from newsroom.audit.models import Entry
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.training import run_monitor, run_process, runs
from newsroom.training.models import Run, Schedule
from newsroom.training.run_progress import ProgressReporter
from newsroom.versions.activation import promote, roll_back, set_threshold
from newsroom.versions.active import active_model
from newsroom.versions.models import Version
from newsroom.versions.storage import store_version
from tests.page_forms import form_values, values_in
from tests.tiny_model import save_tiny_model

pytestmark = pytest.mark.both_setups


def page_of(run, client):
    return client.get(reverse("admin:training_run_change", args=[run.pk])).text


def make_due(**fields):
    due = {"every": 1, "due_at": timezone.now() - timedelta(days=3, hours=1)}
    Schedule.objects.update_or_create(pk=1, defaults=due | fields)
    runs.request_due_run()


def test_a_run_makes_a_better_candidate_and_waits_for_the_admin(
    teach_bears, run_here, admin, client_for
):
    teach_bears()
    client = client_for(admin)
    client.post(reverse("admin:start_run"), {"preset": "hinomi", "seed": 7})
    run = run_here()
    comparison = run.comparison
    assert comparison.candidate.desk["f1"] > 0.9 > comparison.active.desk["f1"]
    assert active_model().name == "starter"
    assert json.loads(run.candidate.card)["provenance"]["seed"] == 7
    tried = set(run.trials.values_list("post", flat=True))
    assert tried
    assert tried.isdisjoint(run.candidate.learnt)

    post = run.trials.filter(differs=True).first().post
    link = reverse("desk:post", args=[post.pk])
    assert link in page_of(run, client)
    erase_posts(Post.objects.filter(pk=post.pk))
    assert link not in page_of(run, client)
    assert not run.trials.filter(post=post).exists()

    client.post(reverse("admin:promote", args=[run.candidate.pk]))
    assert active_model().load().score(["北丁目に熊"])[0].lead
    threshold = client.get(reverse("admin:training_threshold_changelist"))
    assert threshold.context["effects"].leads == comparison.leads - 1

    runs.request_run(admin)
    second = run_here()
    assert second.base == run.candidate
    assert not second.trials.filter(post__in=run.candidate.learnt).exists()


def test_with_few_verdicts_the_page_says_so(teach_bears, run_here, admin, client_for):
    teach_bears(3)
    make_due()
    assert "too few verdicts to tell" in page_of(run_here(), client_for(admin))
    assert active_model().name == "starter"


@pytest.mark.parametrize("promotes", [True, False])
def test_the_schedule_promotes_a_model_that_is_no_worse(teach_bears, run_here, promotes):
    teach_bears()
    make_due(promotes=promotes)
    run = run_here()
    assert run.comparison.objections == []
    assert run.promoted == (active_model().name == run.candidate.name) == promotes
    assert timedelta(hours=22) < Schedule.objects.get().due_at - timezone.now() < timedelta(days=1)
    make_due()  # with no new verdict
    assert Run.objects.count() == 1


@pytest.mark.parametrize("scheduled", [True, False])
def test_a_threshold_set_during_a_run_outlasts_its_promotion(
    teach_bears, run_here, admin, client_for, monkeypatch, scheduled
):
    teach_bears()
    make_due(promotes=scheduled)
    compare = run_process.compare
    monkeypatch.setattr(run_process, "compare", lambda *a: set_threshold(0.7) or compare(*a))
    run, client = run_here(), client_for(admin)
    if not scheduled:
        assert "keeps the threshold at 70. The figures below are for 50." in page_of(run, client)
        client.post(reverse("admin:promote", args=[run.candidate.pk]))
    assert (active_model().name, active_model().threshold) == (run.candidate.name, 0.7)


def test_a_rolled_back_run_says_so_until_it_is_promoted_again(
    teach_bears, run_here, admin, client_for
):
    teach_bears()
    make_due()
    run, client = run_here(), client_for(admin)
    assert "the schedule promoted it" in page_of(run, client)
    roll_back()
    for page in (page_of(run, client), client.get(reverse("admin:training_run_changelist")).text):
        assert "Rolled back." in page
        assert "promoted it" not in page
    promote(run.candidate)
    assert "Rolled back." not in page_of(run, client)


def test_shuffled_labels_are_not_promoted(teach_bears, run_here):
    teach_bears(shuffled=True)
    make_due()
    assert Objection.CHANCE in run_here().comparison.objections
    assert active_model().name == "starter"


def test_old_unused_candidates_of_the_schedule_are_dropped(teach_bears, run_here, monkeypatch):
    monkeypatch.setattr(run_process, "MAX_UNUSED_CANDIDATES", 1)
    teach_bears(2)
    made = []
    for _ in range(3):
        runs.request_run(None, scheduled=True)
        made.append(run_here().candidate)
        promote(made[0])
    assert list(Version.objects.filter(origin="trained").order_by("id")) == [made[0], made[2]]
    assert Entry.objects.get(action="model_deleted").subject == made[1].name


def test_one_run_goes_at_a_time_and_needs_verdicts(review, admin):
    with pytest.raises(runs.RunRefused, match="no verdicts"):
        runs.request_run(admin)
    review("火事だ", "lead")
    first = runs.request_run(admin)
    with pytest.raises(runs.RunRefused, match="already going"):
        runs.request_run(admin)
    runs.cancel(first.pk)
    assert runs.claim_run() is None
    assert [runs.request_run(admin).pk] == runs.claim_run().ids


def test_a_run_cancelled_at_its_very_end_leaves_no_version(
    teach_bears, run_here, admin, monkeypatch
):
    teach_bears(2)
    run, compare = runs.request_run(admin), run_process.compare
    monkeypatch.setattr(run_process, "compare", lambda *a: runs.cancel(run.pk) and compare(*a))
    assert run_here().state == Run.State.CANCELLED
    assert not Version.objects.filter(origin="trained").exists()


def test_a_failure_is_shown_with_its_cause(review, run_here, admin, client_for):
    for number in range(3):
        review(f"{number}階が火事", "lead")
    runs.request_run(admin, "miyazaki")
    assert "needs at least 4 leads" in page_of(run_here(), client_for(admin))


def test_a_run_whose_worker_died_is_shown_as_failed(review, admin, client_for):
    review("火事だ", "lead")
    run = runs.request_run(admin)
    runs.claim_run().rows().update(leased_until=timezone.now())
    assert "stopped answering" in page_of(run, client_for(admin))
    assert Run.objects.get().state == Run.State.FAILED


def test_a_run_whose_process_cannot_start_fails_at_once(review, admin, monkeypatch, tmp_path):
    review("火事だ", "lead")
    runs.request_run(admin)
    monkeypatch.setattr("sys.executable", str(tmp_path / "removed-python"))
    with pytest.raises(FileNotFoundError):
        run_monitor.run_next()
    run = Run.objects.get()
    assert run.state == Run.State.FAILED
    assert "removed-python" in run.failure


def test_progress_weighs_the_stages(review, admin):
    review("火事だ", "lead")
    runs.request_run(admin)
    report = ProgressReporter(*runs.claim_run().ids)
    report.plan = {"gate": 1, "attention": 3}
    report(Step("gate", 10, 10, loss=0.5))
    report(Step("attention", 1, 3, loss=float("nan")))
    run = Run.objects.get()
    assert (run.stage, run.progress) == ("attention", 0.5)
    assert [stage for stage, _ in run.curves] == ["gate"]
    assert run.seconds_left is not None


def test_saving_the_schedule_sets_its_next_turn(admin, client_for):
    client = client_for(admin)
    address = client.get(reverse("admin:training_schedule_changelist")).url
    client.post(address, {"every": 1, "weekday": 0, "hour": 3, "promotes": "on"})
    due = timezone.localtime(Schedule.objects.get().due_at)
    assert due.hour == 3
    assert timedelta(0) < due - timezone.now() <= timedelta(days=1)
    client.post(address, {"every": 0, "weekday": 0, "hour": 3})
    assert Schedule.objects.get().due_at is None


def test_a_stale_schedule_form_is_refused(admin, client_for):
    client = client_for(admin)
    address = client.get(reverse("admin:training_schedule_changelist")).url
    opened = form_values(client, address)
    client.post(address, opened | {"every": 7})
    refused = client.post(address, opened | {"hour": 9}).text
    assert "Retrain: Every week" in refused
    assert Schedule.objects.values_list("every", "hour").get() == (7, 4)
    client.post(address, values_in(refused))
    due = timezone.localtime(Schedule.objects.get(every=7).due_at)
    assert (due.weekday(), due.hour) == (0, 9)


@pytest.mark.parametrize("changed", ["Threshold, out of 100: 70", "Active model: bears"])
def test_a_stale_threshold_form_is_refused(tiny_starter, admin, client_for, tmp_path, changed):
    client, address = client_for(admin), reverse("admin:training_threshold_changelist")
    page = client.get(address).text
    assert page.count('name="opened_with"') == 2  # the field's form and the table's
    if "bears" in changed:
        promote(store_version(save_tiny_model(tmp_path / "m", "bears"), Version.Origin.ADDED))
    else:
        set_threshold(0.7)
    refused = client.post(address, values_in(page) | {"threshold": 30}).text
    assert changed in refused
    assert active_model().threshold != 0.3
    client.post(address, values_in(refused))
    assert active_model().threshold == 0.3


@pytest.mark.parametrize(
    ("every", "weekday", "hour", "day"),
    [(7, 2, 13, 6), (7, 2, 12, 13), (7, 4, 3, 8), (7, 0, 13, 11), (1, 4, 13, 6), (1, 4, 3, 7)],
)
def test_a_weekly_schedule_waits_for_its_weekday(monkeypatch, every, weekday, hour, day):
    wednesday_noon = timezone.make_aware(datetime(2027, 1, 6, 12))
    monkeypatch.setattr(timezone, "now", lambda: wednesday_noon)
    due = Schedule(every=every, weekday=weekday, hour=hour).first_due_at()
    assert due == wednesday_noon.replace(day=day, hour=hour)


@pytest.mark.parametrize(
    ("method", "name", "arguments"),
    [
        ("get", "training_run_changelist", []),
        ("get", "training_run_change", [Run]),
        ("get", "training_threshold_changelist", []),
        ("get", "training_schedule_changelist", []),
        ("get", "versions_version_changelist", []),
        ("get", "versions_version_change", [Version]),
        ("post", "start_run", []),
        ("post", "cancel_run", [Run]),
        ("post", "promote", [Version]),
        ("post", "roll_back", [Version]),
    ],
)
def test_only_admins_get_in(method, name, arguments, tiny_starter, team_lead, admin, client_for):
    client = client_for(admin)
    client.get(reverse("admin:versions_version_changelist"))
    ids = {Run: Run.objects.create().pk, Version: Version.objects.get().pk}
    address = reverse(f"admin:{name}", args=[ids[kind] for kind in arguments])
    assert "/login/" in getattr(client_for(team_lead), method)(address).url
    assert getattr(client, method)(address, follow=True).status_code == 200
    assert method == "get" or client.get(address).status_code == 405
