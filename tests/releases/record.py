"""Records a small desk and model as the checked-out code writes them. Run it once for a release:

    python -m tests.releases.record tests/releases/VERSION

The posts are the demo's, which are model-written. The passwords and tokens open nothing.
"""

import gzip
import io
import json
import sys
from datetime import timedelta
from pathlib import Path

import django
from django.conf import settings

from tests import settings as test_settings
from tests.running_desk import PASSWORD

POSTS = 120
FIRE = ["札幌市北区のアパートが燃えてる", "札幌市北区、目の前で火事。煙がすごい"]


def demo_examples():
    from classifier.labels import Example
    from newsroom.ops import demo

    rows = [json.loads(line) for line in demo.POSTS.read_text().splitlines()[:POSTS]]
    rows += [{"text": text, "label": "lead", "category": "fire"} for text in FIRE]
    return [Example(r["text"], r["label"], r.get("category"), r.get("reason")) for r in rows]


def record_model(examples, folder):
    """All three kinds of network, and what they say of some texts."""
    import numpy as np
    import torch

    from classifier.card import ModelCard
    from classifier.model import Model
    from classifier.models import attention, gate, unreality
    from classifier.models.heads import ALL_OUTPUTS
    from classifier.models.vectors import WordVectors
    from classifier.scorer import Scorer
    from classifier.signals.lexicon import Lexicon
    from classifier.text.tokens import words
    from classifier.training.features import network_inputs
    from classifier.training.loop import TrainingSchedule
    from classifier.training.supervised import LabelledInputs, train_network

    torch.manual_seed(0)
    texts = [example.text for example in examples]
    known = sorted({word for text in texts for word in words(text)})
    table = np.random.default_rng(0).normal(size=(len(known), 16)).astype(np.float32)
    vectors = WordVectors.from_words({word: row for row, word in enumerate(known)}, table)
    flags = unreality.PHRASE_FLAGS + unreality.HYPOTHESIS_FLAG
    sizes = {"embedding": 8, "hidden": 12, "layers": (16, 16), "outputs": ALL_OUTPUTS}
    reader = attention.AttentionConfig(attention.character_table(texts), word_vectors=True, **sizes)
    networks = [
        gate.Gate(gate.GateConfig(bits=11)),
        unreality.UnrealityNetwork(
            unreality.UnrealityConfig(flags, (32, 16), ALL_OUTPUTS), vectors
        ),
        attention.AttentionNetwork(reader, vectors),
    ]
    lexicon = Lexicon({}, [])  # the starter's lists may change, and the scores must not
    lessons = LabelledInputs.of(network_inputs(texts, lexicon), examples)
    for network in networks:
        train_network(network, lessons, TrainingSchedule(epochs=15, learning_rate=0.02), seed=0)
    Model.of(ModelCard("released", gate_cutoff=-2), networks).save(folder / "model")

    # Texts that it has not learnt get scores well away from 0 and 1.
    tried = [*texts[:4], *(text[: len(text) // 2] for text in texts[4:16]), "ｶﾞｽ臭い😨 #火事", ""]
    judgements = Scorer.load(folder / "model").score(tried, lexicon, explain=True)
    with (folder / "scores.jsonl").open("w") as file:
        for text, each in zip(tried, judgements, strict=True):
            found = {"text": text, "score": round(each.score, 6), "hypothesis": each.hypothesis}
            found["attention"] = each.attention and [round(at, 4) for at in each.attention]
            print(json.dumps(found, ensure_ascii=False), file=file)


def fill_desk(examples, model):
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.utils import timezone

    from newsroom.accounts.models import Role, User
    from newsroom.alerts.checking import raise_alerts
    from newsroom.alerts.models import AlertRule, Destination
    from newsroom.api.tokens import issue_token
    from newsroom.incidents import editing, verification
    from newsroom.incidents.grouping import group_next_batch
    from newsroom.incidents.models import Incident
    from newsroom.incidents.region import set_desk_prefectures
    from newsroom.places.loading import load_files
    from newsroom.posts.apply_events import apply_events
    from newsroom.posts.events import Deletion, Edit, Repost
    from newsroom.posts.incoming import IncomingPost, Media
    from newsroom.posts.models import Post
    from newsroom.posts.queue import SCORING_QUEUE
    from newsroom.posts.verdicts import give_verdict, undo_verdict
    from newsroom.rules.changes import remove_rules, save_rule
    from newsroom.rules.models import Mute, Phrase, Query
    from newsroom.scoring.batches import judge_next_batch
    from newsroom.sources.models import Recheck, Source, Upload
    from newsroom.sources.uploads.importer import import_next
    from newsroom.sources.uploads.storage import store_upload
    from newsroom.training.models import Run, Schedule
    from newsroom.training.teach_queue import teach_queue
    from newsroom.versions.models import Activation, Version
    from newsroom.versions.storage import store_version

    now = timezone.now()
    editor, team_lead, admin = (
        User.objects.create_user(role.name.lower(), password=PASSWORD, role=role) for role in Role
    )
    editor.columns.create(name="火事", filters="q=火事", position=0)
    version = store_version(model, Version.Origin.ADDED)
    Activation.objects.create(version=version, threshold=0.4, user=admin)

    save_rule(Query(name="停電", source="停電 OR (電気 消え)"), team_lead)
    save_rule(Phrase(kind="tv", text="火の見櫓の夜"), team_lead)
    save_rule(Mute(author="author7", note="宣伝"), team_lead)
    remove_rules([Phrase.objects.filter(kind="virtual").earliest("id")], team_lead)
    load_files([("towns.csv", io.BytesIO("pref,city,lat,lng\n東京都,品川区,35.6,139.73".encode()))])
    set_desk_prefectures(["北海道", "三重県", "大阪府"])
    hook = Destination.objects.create(kind="webhook", name="Hook", address="http://127.0.0.1:0/s")
    AlertRule.objects.create(name="All", min_witnesses=1, reach="chosen", prefectures=["北海道"])
    AlertRule.objects.get(name="All").destinations.add(hook)

    x = Source.objects.create(kind="x-search", name="X", address="http://127.0.0.1:0", token="t0k")
    x.rules.create(value="火事 lang:ja")
    x.usage.create(day=now.date(), posts=len(examples))
    posts = [
        IncomingPost(
            example.text,
            str(number),
            "x",
            now - timedelta(seconds=len(examples) - number),
            f"author{number}",
            media=(Media("image", "https://example.com/p.jpg"),) * (number == 1),
            aliases=("alias",) * (number == 2),
        )
        for number, example in enumerate(examples)
    ]
    edit = Edit(IncomingPost('直した\t"本文"\\n\r\n😨 ｶﾞ', "3", "x"), now)
    changes = [edit, Repost("x", "repost", "1"), Deletion("x", "4"), Deletion("x", "unknown")]
    for events in (posts, changes):
        apply_events(events, source=x.name, live=True)
    rows = b'{"text": "\\u51b7\\u8535\\u5eab"}\n{"id": 1}\n'
    imported = store_upload(SimpleUploadedFile("imported.jsonl", rows), editor)
    Upload.objects.filter(id=imported.pk).update(stage="importing")
    import_next()
    store_upload(SimpleUploadedFile("previewed.jsonl.gz", gzip.compress(rows)), editor)
    while judge_next_batch():
        pass

    stored = list(Post.objects.present().order_by("id"))
    for post in stored[:12]:
        give_verdict(post, editor, "lead" if post.lead else "noise")
    undo_verdict(give_verdict(stored[12], editor, "relay"), editor)
    give_verdict(stored[0], team_lead, "lead", category="fire", ruling=True)
    while group_next_batch() or raise_alerts():
        pass
    incident = Incident.objects.get(reports__post__text=FIRE[0])
    editing.add_note(editing.set_status(incident, editor, "checking"), editor, "消防に確認中")
    verification.verify(stored[1], editor, state="verified", permission="granted", credit="提供")
    verification.record_contact(stored[1], editor)
    Recheck.objects.create(post=stored[1], due_at=now)
    teach_queue()
    Schedule.objects.create(every=7, due_at=now + timedelta(days=7))
    run = Run.objects.create(user=admin, state="cancelled", is_open=False, base=version)
    run.trials.create(post=stored[0], active_score=0.1, candidate_score=0.9, differs=True)

    # Work in each state that a stopped desk leaves behind.
    def arrive(text, id):
        apply_events([IncomingPost(text, id, "x", author=id)], source=x.name, live=True)

    arrive("助けて 札幌市北区の家が崩れて母が下敷きになってる", "unchecked")
    judge_next_batch(), group_next_batch()
    arrive("函館市の倉庫が燃えてる、煙がすごい", "ungrouped")
    judge_next_batch()
    arrive("採点の途中で止まった", "leased")
    SCORING_QUEUE.claim()
    arrive("まだ採点されていない", "waiting")
    return {"token": issue_token(admin, "script")}


def record(folder):
    from django.db import connection

    from newsroom.db.migrate import ensure_database
    from newsroom.ops.backups.create import make_backup

    folder.mkdir()
    examples = demo_examples()
    record_model(examples, folder)
    ensure_database()
    facts = fill_desk(examples, folder / "model")
    (folder / "facts.json").write_text(json.dumps(facts) + "\n")
    connection.cursor().execute("VACUUM INTO %s", [str(copy := settings.HOME / "copy")])
    (folder / "hinomi.sqlite3.gz").write_bytes(gzip.compress(copy.read_bytes()))
    make_backup(folder / "backup.zip")


if __name__ == "__main__":
    values = {name: value for name, value in vars(test_settings).items() if name.isupper()}
    del values["PASSWORD_HASHERS"]  # the real ones
    settings.configure(**values)
    django.setup()
    record(Path(sys.argv[1]))
