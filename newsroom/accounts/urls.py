from django.urls import path

from newsroom.accounts import views

app_name = "accounts"
urlpatterns = [
    path("login/", views.login, name="login"),
    path("logout/", views.logout, name="logout"),
    path("password/", views.change_password, name="password"),
    path("setup/<slug:token>/", views.setup, name="setup"),
    path("admin/login/", views.admin_login, name="admin_login"),
]
