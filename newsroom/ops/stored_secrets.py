"""Where the secret key is, and what cannot be read with it."""

from django.conf import settings

from newsroom.accounts.second_factor import users_with_unreadable_second_factor
from newsroom.alerts.models import Destination
from newsroom.db.encrypted import Unreadable
from newsroom.sources.models import Source


def key_location() -> str:
    return str(settings.SECRET_KEY_FILE or "the variable HINOMI_SECRET_KEY")


def unreadable_secrets_notice() -> str:
    """Empty if the key opens everything."""
    secrets = {f"The token of the source {each}": each.token for each in Source.objects.all()}
    secrets |= {f"The alert address {each}": each.address for each in Destination.objects.all()}
    names = [name for name, value in secrets.items() if isinstance(value, Unreadable)]
    names += [
        f"The second factor of {user}, after `hinomi remove_second_factor {user}`"
        for user in users_with_unreadable_second_factor()
    ]
    if not names:
        return ""
    advice = (
        f"These were encrypted with another key than the one in {key_location()}. "
        "Put that key there and restart, or enter them again:"
    )
    return "\n  ".join([advice, *names])
