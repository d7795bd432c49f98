from django.urls import path

from newsroom.ops import views

app_name = "ops"
urlpatterns = [
    path("healthz", views.health, name="health"),
    path("events/", views.events, name="events"),
    path("banner/", views.banner, name="banner"),
    path("settings/", views.settings_page, name="settings"),
    path("status/", views.status, name="status"),
    path("status/clear/", views.clear_set_aside, name="clear_set_aside"),
    path("metrics", views.metrics, name="metrics"),
    path("demo/<slug:token>/", views.enter_demo, name="demo"),
]
