"""Giving every job of a desk something to do, or something to fail on."""

from functools import partial

from tests.running_desk import eventually

wait_for = partial(eventually, pause=0.5, patience=600)
# One for each time that the jobs are exercised. Each has words and a town of its own, since a copy
# would raise no alert.
PLEAS = [
    "助けてください。輪島市です。家が崩れて母が下敷きになっていて動けません",
    "人吉市、水が二階まで来て家族三人が取り残されています。救助をお願いします",
    "釧路市でアパートが燃えてる、中にまだ人が閉じ込められてる！誰か助けて",
    "高知市です、助けて！裏山が崩れてうちの一階が埋まった。祖父が閉じ込められてる",
    "宮古市で車ごと流されてる、水が入ってきてドアが開かない、助けて、救助お願いします",
]
FIRE = "{}で倉庫が燃えていて黒い煙がすごい、消防車も来た {}"
GIVE_WORK = """
from django.core.files.uploadedfile import SimpleUploadedFile
from newsroom.alerts.outbox import queue_test
from newsroom.rules.changes import save_rule
from newsroom.sources.uploads.storage import store_upload
admin = User.objects.get(username="admin")
file = SimpleUploadedFile("{name}_import.jsonl", b'{{"text": "uploaded"}}')
Upload.objects.filter(id=store_upload(file, admin).pk).update(stage="importing")
save_rule(Phrase(kind="tv", text="{name}_affected"), admin)
queue_test(Destination.objects.create(kind="webhook", name="{name}_compose", address="{hook}"))
"""
OLD_POSTS = """
from datetime import timedelta
from django.utils import timezone
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.storing import store_posts
store_posts([IncomingPost("poison:_delete"), IncomingPost("expired")], source="old", live=True)
old = timezone.now() - timedelta(days=30)
Post.objects.filter(source="old").update(received_at=old, score=0, lead=False, lane=None, lease="")
"""


def start_run(desk):
    id = desk.python("from newsroom.training import runs; print(runs.request_run(None).pk)")
    started = f"SELECT 1 FROM training_run WHERE id = {id} AND started_at IS NOT NULL"
    wait_for(lambda: desk.sql(started), "a training run to start")
    return int(id)


def exercise_every_job(setup):
    desk, name = setup.desk, f"work{(number := next(setup.exercises))}"
    desk.python(GIVE_WORK.format(name=name, hook=setup.webhook))
    plea = "%" + setup.traffic.stream(PLEAS[number])
    for what, found in {
        "a streamed plea to alert": "alerts_alert JOIN posts_post AS p ON p.id = post_id "
        f"WHERE external_id LIKE '{plea}'",
        "an import": f"sources_upload WHERE stage = 'done' AND name LIKE '{name}_%'",
        "a delivery": "alerts_delivery JOIN alerts_destination AS d ON d.id = destination_id "
        f"WHERE state = 'sent' AND name LIKE '{name}_%'",
    }.items():
        wait_for(lambda found=found: desk.sql(f"SELECT 1 FROM {found}"), what)
    wait_for(lambda: not desk.sql("SELECT 1 FROM rules_change WHERE pending"), "a changed rule")
    assert setup.traffic.api.post("/api/v1/judge/", json={"text": "火事だ"}).is_success
    desk.python(f"from newsroom.training import runs; runs.cancel({start_run(desk)})")


def poison_every_job(setup):
    """Each raises on one item: see `tests/faults`. Then each must still do its work."""
    desk, traffic = setup.desk, setup.traffic
    [(before,)] = desk.sql("SELECT coalesce(max(id), 0) FROM jobs_setasideitem")
    towns = {"judge": "函館市", "_group": "石垣市", "_rule_matches": "稚内市"}
    traffic.send([FIRE.format(town, f"poison:{step}") for step, town in towns.items()])
    del traffic.acknowledged[traffic.stream("毒入りです poison:apply_events")]
    assert traffic.api.post("/api/v1/judge/", json={"text": "poison:judge"}).status_code == 503
    desk.python(GIVE_WORK.format(name="poison:", hook=setup.webhook) + OLD_POSTS)
    desk.run("prune")
    assert not desk.sql("SELECT 1 FROM posts_post WHERE text = 'expired'")

    queues = {
        "scoring",
        "grouping",
        "alerts",
        "deliveries",
        "live",
        "imports",
        "rules",
        "retention",
    }
    listed = "SELECT queue FROM jobs_setasideitem WHERE id > ?"
    wait_for(lambda: queues <= {name for [name] in desk.sql(listed, before)}, "them to be listed")
    desk.python("Run.objects.create(preset='poison:_start')")
    failed = "SELECT 1 FROM training_run WHERE preset = 'poison:_start' AND state = 'failed'"
    wait_for(lambda: desk.sql(failed), "the run to be marked as failed")
    exercise_every_job(setup)
