from django.urls import path

from newsroom.desk.teach import views

app_name = "teach"
urlpatterns = [path("", views.queue, name="queue")]
