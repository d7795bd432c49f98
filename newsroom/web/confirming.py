"""Asking before something is removed. A link opens the question, and its form posts back."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render, resolve_url


def confirmation_page(
    request: HttpRequest, *, question: str, consequence: str, button: str, back: str
) -> HttpResponse:
    """`back` is where Cancel leads: an address or the name of a route."""
    context = {"question": question, "consequence": consequence, "button": button}
    return render(request, "confirm.html", context | {"back": resolve_url(back)})
