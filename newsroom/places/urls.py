from django.urls import path

from newsroom.places import views

app_name = "places"
urlpatterns = [
    path("places/", views.files, name="files"),
    path("places/fetch/", views.fetch, name="fetch"),
    path("places/upload/", views.upload, name="upload"),
    path("places/<slug:kind>/remove/", views.remove, name="remove"),
]
