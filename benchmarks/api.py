"""CPU time of storing posts through the REST API, on SQLite.

Run `python -m benchmarks.api`. Requests go through all of Django, but not through a socket.
"""

import json
import os
import time
from statistics import median
from tempfile import TemporaryDirectory

import django

SIZES = {1: 100, 100: 20, 1_000: 5, 10_000: 3}  # posts in a request: requests


def measure() -> None:
    from django.conf import settings
    from django.test import Client

    from newsroom.accounts.models import User
    from newsroom.api.tokens import issue_token
    from newsroom.db.migrate import ensure_database

    ensure_database()
    token = issue_token(User.objects.create(username="benchmark"), "benchmark")
    client = Client(headers={"Host": "localhost", "Authorization": f"Token {token}"})
    lines = (settings.PACKAGE / "ops" / "demo_posts.jsonl").read_text("utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]

    sent = 0
    for size, requests in SIZES.items():
        seconds = []
        for _ in range(requests):
            numbers = range(sent, sent := sent + size)
            body = json.dumps([{"id": n, "text": f"{texts[n % len(texts)]} {n}"} for n in numbers])
            start = time.process_time()
            receipt = client.post("/api/v1/posts/", body, "application/json").json()
            seconds.append(time.process_time() - start)
            assert receipt["stored"] == size
        print(f"{size:>6,} in a request: {size / median(seconds):>6,.0f} posts a second")


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.update(HINOMI_HOME=home, DATABASE_URL="", REDIS_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "newsroom.config.settings"
        django.setup()
        measure()
