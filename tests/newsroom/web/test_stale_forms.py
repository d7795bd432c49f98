import pytest
from django import forms
from django.contrib.admin import AdminSite
from django.contrib.auth.admin import UserAdmin
from django.http import QueryDict
from django.urls import path

from newsroom.accounts.models import User
from newsroom.config import urls
from newsroom.web.stale_forms import StaleGuard, StaleGuardAdmin
from tests.page_forms import form_values, values_in

site = AdminSite(name="guarded")


class GuardedUserAdmin(StaleGuardAdmin, UserAdmin):
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active"]})]
    list_filter = filter_horizontal = []


site.register(User, GuardedUserAdmin)
handler404 = urls.handler404
urlpatterns = [path("guarded/", site.urls), *urls.urlpatterns]


class UserForm(StaleGuard, forms.ModelForm):
    secret_fields = ("last_name",)

    class Meta:
        model = User
        fields = ["email", "role", "is_active", "last_name"]


def sent(form, **typed):
    data = QueryDict(mutable=True)
    for name, value in (values_in(f"<form>{form}</form>") | typed).items():
        data.setlist(name, value if isinstance(value, list) else [value])
    return UserForm(data, instance=User.objects.get(pk=form.instance.pk))


def test_a_current_form_is_saved(editor):
    form = sent(UserForm(instance=editor), email="b@example.com")
    assert form.save_if_current(form.save)
    assert (form.changed_data, "opened_with" in form.cleaned_data) == (["email"], False)
    assert User.objects.get().email == "b@example.com"


def test_a_stale_form_shows_the_change_and_a_second_save_keeps_untouched_fields(editor):
    form = sent(UserForm(instance=editor), email="b@example.com")
    User.objects.update(email="a@example.com", is_active=False, role=2, last_name="private")
    assert not form.save_if_current(form.save)
    shown = [line.split(": ")[1] for line in list(form.non_field_errors())[1:]]
    assert sorted(shown) == ["No", "Team lead", "a@example.com", "••••"]
    assert "private" not in str(form)
    assert User.objects.get().email == "a@example.com"
    again = sent(form)
    assert again.save_if_current(again.save)
    assert User.objects.values_list("email", "is_active", "role").get() == (
        "b@example.com",
        False,
        2,
    )


def test_a_form_whose_object_goes_is_not_saved(editor):
    form = sent(UserForm(instance=editor), email="b@example.com")
    User.objects.all().delete()
    assert not form.save_if_current(form.save)
    assert "was removed" in str(form)
    assert "b@example.com" in str(form)
    assert not User.objects.exists()


@pytest.mark.urls(__name__)
def test_the_admin_is_guarded(admin, editor, client_for):
    client, address = client_for(admin), f"/guarded/accounts/user/{editor.pk}/change/"
    opened = form_values(client, address) | {"email": "b@example.com"}
    User.objects.filter(pk=editor.pk).update(is_active=False)
    refusal = client.post(address, opened)
    assert "was changed after you opened it" in refusal.text
    assert client.post(address, values_in(refusal.text)).status_code == 302
    editor.refresh_from_db()
    assert (editor.email, editor.is_active) == ("b@example.com", False)
    editor.delete()
    gone = client.post(address, opened).text
    assert "was removed" in gone
    assert "b@example.com" in gone
