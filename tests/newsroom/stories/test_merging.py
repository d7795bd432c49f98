import pytest

from tests.incident_posts import incident_of, tell
from tests.page_forms import form_values


@pytest.mark.parametrize("typed", ["{}", "#{}", " ＃{} "])
def test_a_merge_shows_both_sides_first_and_can_be_undone(typed, client_for, editor):
    one, other, client = tell("中野区で火事"), tell("札幌市で煙が見える"), client_for(editor)
    kept, gone = incident_of(one), incident_of(other)
    address, named = f"/incidents/{kept.pk}/merge/", {"other": typed.format(gone.pk)}
    question = client.get(address, named).text
    assert all(part in question for part in (one.text, other.text, "prefectures differ"))
    assert incident_of(other) == gone
    page = client.post(address, named, follow=True).text
    assert incident_of(other) == kept
    assert "one incident already" in client.get(address, named).text
    undo = f"/incidents/notes/{kept.notes.get().pk}/undo/"
    assert undo in page
    client.post(undo)
    assert incident_of(other) == gone


def test_a_point_that_the_editor_left_alone_follows_the_name(client_for, editor):
    post, client = tell("浜松市で火事"), client_for(editor)
    incident = incident_of(post)
    opened = form_values(client, incident.get_absolute_url(), "place")
    incident.lat += 0.01  # as a later post would move it
    incident.save()
    client.post(f"/incidents/{incident.pk}/pin/", opened | {"place": "沼津市"})
    assert (incident_of(post).precision, round(incident_of(post).lon, 1)) == ("municipality", 138.9)
