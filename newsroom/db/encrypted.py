"""Secrets that are stored encrypted, under a key that is in no database and no backup."""

from base64 import urlsafe_b64encode
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django import forms
from django.db import models
from django.utils.crypto import salted_hmac


class Unreadable(str):
    """A secret that another key encrypted. It reads as empty, and is saved back as it was."""

    stored: str


def encrypt(secret: str) -> str:
    if isinstance(secret, Unreadable):
        return secret.stored
    return _cipher().encrypt(secret.encode()).decode() if secret else ""


def decrypt(stored: str) -> str:
    try:
        return _cipher().decrypt(stored).decode() if stored else ""
    except InvalidToken:
        secret = Unreadable()
        secret.stored = stored
        return secret


def _cipher() -> Fernet:
    """Stored secrets depend on this derivation from `SECRET_KEY`."""
    return Fernet(urlsafe_b64encode(salted_hmac("stored secrets", "", algorithm="sha256").digest()))


class EncryptedField(models.TextField):
    """One line of text. The only value that it can be filtered by is the empty one."""

    def from_db_value(self, value: str, *unused: Any) -> str:
        return decrypt(value)

    def get_prep_value(self, value: Any) -> str:
        return encrypt(super().get_prep_value(value))

    def formfield(self, *args: Any, **options: Any) -> Any:
        options.setdefault("widget", forms.TextInput)
        return super().formfield(*args, **options)

    def deconstruct(self) -> Any:
        """Migrations get the stored text, so that they need none of today's code."""
        name, _, args, options = super().deconstruct()
        return name, "django.db.models.TextField", args, options
