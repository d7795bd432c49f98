from django.urls import include, path

from newsroom.stories import actions, incident, lists, verification, witnesses

incident_patterns = [
    path("", lists.ranked, name="list"),
    path("map/", lists.large_map, name="map"),
    path("pins/", lists.pins, name="pins"),
    path("handover/", lists.shift_handover, name="handover"),
    path("region/", lists.region, name="region"),
    path("<int:incident_id>/", incident.page, name="incident"),
    path("<int:incident_id>/summary/", incident.summary, name="summary"),
    path("<int:incident_id>/status/", actions.status, name="status"),
    path("<int:incident_id>/assign/", actions.assign, name="assign"),
    path("<int:incident_id>/rename/", actions.rename, name="rename"),
    path("<int:incident_id>/note/", actions.note, name="note"),
    path("<int:incident_id>/pin/", actions.pin, name="pin"),
    path("<int:incident_id>/unpin/", actions.unpin, name="unpin"),
    path("<int:incident_id>/merge/", actions.merge, name="merge"),
    path("<int:incident_id>/keep-apart/", actions.keep_apart, name="keep_apart"),
    path("notes/<int:note_id>/undo/", actions.undo, name="undo"),
    path("<int:incident_id>/split/", actions.split, name="split"),
    path("<int:incident_id>/offers/<int:post_id>/", witnesses.offer, name="offer"),
    path("posts/<int:post_id>/follow/", witnesses.follow, name="follow"),
    path("posts/<int:post_id>/", verification.verification, name="verification"),
    path("posts/<int:post_id>/contact/", verification.contact, name="contact"),
]
urlpatterns = [
    path("", lists.home, name="home"),
    path("incidents/", include((incident_patterns, "incidents"))),
]
