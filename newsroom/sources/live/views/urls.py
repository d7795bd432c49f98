from django.urls import path

from newsroom.sources.live.views import actions, editing

app_name = "live"
urlpatterns = [
    path("", editing.sources, name="sources"),
    path("bluesky/", actions.start_bluesky, name="start_bluesky"),
    path("add/<slug:kind>/", editing.add, name="add"),
    path("<int:id>/", editing.edit, name="edit"),
    path("<int:id>/rules/", editing.rules, name="rules"),
    path("<int:id>/remove/", editing.remove, name="remove"),
    path("<int:id>/start/", actions.start, name="start"),
    path("<int:id>/pause/", actions.pause, name="pause"),
    path("<int:id>/test/", actions.test, name="test"),
    path("<int:id>/lift/", actions.lift_cap, name="lift_cap"),
    path("<int:id>/restore/", actions.restore_cap, name="restore_cap"),
]
