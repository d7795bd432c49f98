from django.conf import settings
from django.http import HttpRequest


def installation(request: HttpRequest) -> dict[str, bool]:
    return {"demo": settings.DEMO, "single_sign_on": bool(settings.OIDC_PROVIDER)}
