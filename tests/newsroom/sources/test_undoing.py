import pytest

from newsroom.audit.models import Entry
from newsroom.incidents.models import Incident, Note
from newsroom.posts.counting import totals_since
from newsroom.posts.erasing import erase_posts
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Annotation, Correction, Counted, Post
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict
from newsroom.sources.models import Upload
from newsroom.sources.uploads import importer, undoing
from tests.incident_posts import group, incident_of, judge

pytestmark = pytest.mark.both_setups


@pytest.fixture
def undo(client_for, team_lead, monkeypatch):
    monkeypatch.setattr(undoing, "BATCH_SIZE", 2)

    def undo_last():
        client, url = client_for(team_lead), f"/files/{Upload.objects.latest('id').pk}/undo/"
        assert "Undo the import of posts?" in client.get(url).text
        assert not importer.import_next()
        client.post(url), client.post(url)
        assert importer.import_next()
        assert Entry.objects.filter(action="import_undone").count() == 1
        return Upload.objects.values_list("stage", "removed", "kept").latest("id")

    return undo_last


def texts():
    return set(Post.objects.values_list("text", flat=True))


def test_an_undo_removes_what_nobody_has_worked_on(ingest, undo, editor):
    ingest("id,text\n1,earlier")
    file = "id,text\n1,earlier\n2,labelled\n3,corrected\n4,live\n5,deleted\n6,a\n7,b\n8,c"
    ingest(file)
    give_verdict(Post.objects.get(text="labelled"), editor, "lead")
    Correction.objects.create(
        post=Post.objects.get(text="corrected"), editor=editor, field="importance", value="news"
    )
    store_posts([IncomingPost("live", "4")], source="stream", live=True)
    erase_posts(Post.objects.filter(text="deleted"))

    assert undo() == ("undone", 3, 2)
    assert texts() == {"earlier", "labelled", "corrected", "live", ""}
    since = Post.objects.earliest("id").received_at.replace(minute=0, second=0, microsecond=0)
    assert totals_since(Counted.RECEIVED, since) == {"": 5}
    assert ingest(file)[0]["stored"] == 3


def test_an_undo_empties_its_incidents_unless_an_editor_acted_on_them(ingest, undo, editor):
    ingest("author,text\na,川口市で火事。家が燃えてる\nb,那覇市で火事。倉庫から煙")
    judge(list(Post.objects.all()))
    group()
    noted = incident_of(Post.objects.get(author="b"))
    Note.objects.create(incident=noted, editor=editor, text="電話した")
    assert undo() == ("undone", 1, 1)
    group()
    assert list(Incident.objects.listed()) == [noted]


def test_an_undo_takes_back_the_imports_labels(ingest, undo):
    ingest("text\n火事だ")
    ingest("text,label\n火事だ,noise\n停電,lead", "--verdicts=labels")
    assert undo() == ("undone", 1, 0)
    assert (texts(), Annotation.objects.standing().count()) == ({"火事だ"}, 0)
