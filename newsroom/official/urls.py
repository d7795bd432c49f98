from django.urls import path

from newsroom.official import views

app_name = "official"
urlpatterns = [
    path("", views.events, name="events"),
    path("<int:id>/", views.event, name="event"),
]
