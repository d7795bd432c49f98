from django.conf import settings
from django.http import HttpRequest


def installation(request: HttpRequest) -> dict[str, bool]:
    """What every page may know about the desk that it belongs to."""
    return {"demo": settings.DEMO, "checkout": settings.ASSETS != settings.PACKAGE}
