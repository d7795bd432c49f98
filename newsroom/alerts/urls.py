from django.urls import path

from newsroom.alerts.views import destinations, log, rules, stories

app_name = "alerts"
urlpatterns = [
    path("", log.log, name="log"),
    path("feed/", log.feed, name="feed"),
    path("<int:id>/", log.delivery, name="delivery"),
    path("<int:id>/retry/", log.retry, name="retry"),
    path("<int:id>/acknowledge/", log.acknowledge, name="acknowledge"),
    path("send/<int:id>/", stories.send, name="send"),
    path("rules/", rules.rules, name="rules"),
    path("rules/new/", rules.edit, name="add_rule"),
    path("rules/preview/", rules.preview, name="preview"),
    path("rules/<int:id>/", rules.edit, name="edit_rule"),
    path("rules/<int:id>/remove/", rules.remove, name="remove_rule"),
    path("addresses/", destinations.destinations, name="destinations"),
    path("addresses/add/<slug:kind>/", destinations.add, name="add_destination"),
    path("addresses/<int:id>/", destinations.edit, name="edit_destination"),
    path("addresses/<int:id>/test/", destinations.test, name="test_destination"),
    path("addresses/<int:id>/remove/", destinations.remove, name="remove_destination"),
]
