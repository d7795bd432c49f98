from django.contrib.auth.forms import UserCreationForm

from newsroom.accounts.models import User


class FirstAdminForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User
