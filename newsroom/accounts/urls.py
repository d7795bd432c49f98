from django.urls import path

from newsroom.accounts import invitations, preferences, views

app_name = "accounts"
urlpatterns = [
    path("login/", views.login, name="login"),
    path("logout/", views.logout, name="logout"),
    path("password/", views.change_password, name="password"),
    path("preferences/", preferences.edit, name="preferences"),
    path("language/", preferences.switch_language, name="language"),
    path("setup/<slug:token>/", views.setup, name="setup"),
    path("invitation/<uidb64>/<token>/", invitations.InvitationView.as_view(), name="invitation"),
    path("admin/login/", views.admin_login, name="admin_login"),
]
