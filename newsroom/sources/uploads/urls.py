from django.urls import path

from newsroom.sources.uploads import views

app_name = "uploads"
urlpatterns = [
    path("", views.uploads, name="list"),
    path("<int:pk>/", views.upload, name="upload"),
    path("<int:pk>/choose/", views.choose, name="choose"),
    path("<int:pk>/stop/", views.stop, name="stop"),
    path("<int:pk>/undo/", views.undo, name="undo"),
    path("<int:pk>/report/", views.report, name="report"),
]
