from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("newsroom.accounts.urls")),
    path("admin/", admin.site.urls),
]
