from django.urls import path

from newsroom.desk.views import ranked, verdicts

app_name = "desk"
urlpatterns = [
    path("", ranked.ranked, name="ranked"),
    path("posts/<int:post_id>/verdict/", verdicts.give, name="verdict"),
    path("verdicts/<int:annotation_id>/undo/", verdicts.undo, name="undo"),
]
