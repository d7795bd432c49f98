from django.conf import settings
from django.http import HttpRequest


def installation(request: HttpRequest) -> dict[str, bool]:
    """Whether this is a demo, and whether it runs from a source checkout."""
    return {"demo": settings.DEMO, "checkout": settings.ASSETS != settings.PACKAGE}
