from itertools import count

import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from newsroom.api.tokens import issue_token
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import Incident, Ungrouped


class Api(APIClient):
    default_format = "json"

    def generic(self, method, path, *args, **options):
        return super().generic(
            method, path if "/api/" in path else f"/api/v1/{path}", *args, **options
        )

    def walk(self, path, **parameters):
        """Every page's results."""
        page = self.get(path, parameters).json()
        results = page["results"]
        while page["next"]:
            page = self.get(page["next"]).json()
            results += page["results"]
        return results


@pytest.fixture(autouse=True)
def _forget_rates(settings):
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    cache.clear()


@pytest.fixture
def api_for():
    """A client with a new token of the given user."""
    numbers = count(1)

    def client(user):
        secret = issue_token(user, f"program {next(numbers)}")
        return Api(headers={"Authorization": f"Token {secret}"})

    return client


@pytest.fixture
def api(api_for, editor):
    return api_for(editor)


@pytest.fixture
def make_incident(make_post):
    """Stores leads about one town, and groups them."""

    def make(town="中野区", prefecture="東京都", lat=35.71, lon=139.66):
        place = {"name": town, "kind": "municipality", "municipality": town, "end": len(town)}
        place |= {"prefecture": prefecture, "lat": lat, "lon": lon}
        for author, text in (
            ("a", "で火事、黒い煙がすごい"),
            ("b", "のアパートが燃えてて消防車が来た"),
        ):
            post = make_post(town + text, score=0.9, author=author + town, places=[place])
            Ungrouped.objects.create(post=post)
        while group_next_batch():
            pass
        return Incident.objects.get(reports__post=post)

    return make
