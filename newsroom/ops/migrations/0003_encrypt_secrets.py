from base64 import urlsafe_b64encode
from typing import Any

from cryptography.fernet import Fernet
from django.db import migrations
from django.utils.crypto import salted_hmac


def encrypt_secrets(apps: Any, schema_editor: Any) -> None:
    key = salted_hmac("stored secrets", "", algorithm="sha256").digest()
    cipher = Fernet(urlsafe_b64encode(key))
    for model, field in (("sources.Source", "token"), ("alerts.Destination", "address")):
        rows = apps.get_model(model).objects.exclude(**{field: ""})
        for id, secret in list(rows.values_list("id", field)):
            rows.filter(id=id).update(**{field: cipher.encrypt(secret.encode()).decode()})


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0009_encrypted"),
        ("ops", "0002_jobs"),
        ("sources", "0006_encrypted"),
    ]

    operations = [migrations.RunPython(encrypt_secrets)]
