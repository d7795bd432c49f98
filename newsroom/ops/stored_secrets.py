"""Where the secret key is, and what cannot be read with it."""

from django.conf import settings

from newsroom.alerts.models import Destination
from newsroom.db.encrypted import Unreadable
from newsroom.sources.models import Source


def key_location() -> str:
    return str(settings.SECRET_KEY_FILE or "the variable HINOMI_SECRET_KEY")


def unreadable_secrets_notice() -> str:
    """Empty if the key opens everything."""
    secrets = {f"The token of the source {each}": each.token for each in Source.objects.all()}
    secrets |= {f"The alert address {each}": each.address for each in Destination.objects.all()}
    if not (names := [name for name, value in secrets.items() if isinstance(value, Unreadable)]):
        return ""
    advice = (
        f"These were encrypted with another key than the one in {key_location()}. "
        "Put that key there and restart, or enter them again:"
    )
    return "\n  ".join([advice, *names])
