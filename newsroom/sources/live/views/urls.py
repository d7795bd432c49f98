from django.urls import path

from newsroom.sources.live.views import pages

app_name = "live"
urlpatterns = [
    path("", pages.sources, name="sources"),
    path("bluesky/", pages.start_bluesky, name="start_bluesky"),
    path("jma/", pages.start_jma, name="start_jma"),
    path("feeds/add/<slug:kind>/", pages.add_feed, name="add_feed"),
    path("feeds/<int:id>/", pages.edit_feed, name="edit_feed"),
    path("feeds/<int:id>/remove/", pages.remove_feed, name="remove_feed"),
    path("add/<slug:kind>/", pages.add, name="add"),
    path("<int:id>/", pages.edit, name="edit"),
    path("<int:id>/rules/", pages.rules, name="rules"),
    path("<int:id>/remove/", pages.remove, name="remove"),
    path("<int:id>/start/", pages.start, name="start"),
    path("<int:id>/pause/", pages.pause, name="pause"),
    path("<int:id>/test/", pages.test, name="test"),
    path("<int:id>/lift/", pages.lift_cap, name="lift_cap"),
    path("<int:id>/restore/", pages.restore_cap, name="restore_cap"),
]
