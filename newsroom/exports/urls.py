from django.urls import path

from newsroom.exports import views

app_name = "exports"
urlpatterns = [
    path("posts.<slug:format>", views.posts, name="posts"),
    path("incidents.<slug:format>", views.incidents, name="incidents"),
    path("municipalities.<slug:format>", views.municipalities, name="municipalities"),
    path("verdicts.<slug:format>", views.verdicts, name="verdicts"),
]
