from django.contrib import admin
from django.urls import include, path

handler404 = "newsroom.web.error_pages.not_found"
handler500 = "newsroom.web.error_pages.server_error"

urlpatterns = [
    path("", include("newsroom.accounts.urls")),
    path("", include("newsroom.accounts.allauth_urls")),
    path("", include("newsroom.desk.urls")),
    path("", include("newsroom.places.urls")),
    path("", include("newsroom.ops.urls")),
    path("", include("newsroom.stories.urls")),
    path("rules/", include("newsroom.rules.urls")),
    path("alerts/", include("newsroom.alerts.urls")),
    path("official/", include("newsroom.official.urls")),
    path("dashboard/", include("newsroom.dashboard.urls")),
    path("sources/", include("newsroom.sources.live.views.urls")),
    path("files/", include("newsroom.sources.uploads.urls")),
    path("export/", include("newsroom.exports.urls")),
    path("", include("newsroom.api.urls")),
    path("admin/", admin.site.urls),
]
