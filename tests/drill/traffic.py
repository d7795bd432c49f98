"""An integration, a live source and an editor, who keep a record of what was acknowledged."""

import itertools
import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.running_desk import MANAGE, PASSWORD, PATIENCE

DEMO_POSTS = MANAGE.parent / "newsroom" / "ops" / "demo_posts.jsonl"
PAUSE_SECONDS = 0.25
STREAMED = 0.2  # the share of posts that come by the live source
LEADS = 0.01
CHATTER = ["今日の昼ごはんはカレー", "明日は早起きしよう", "新しい靴を買った", "眠いけど宿題やる"]


class Traffic:
    def __init__(self, desk, token, bluesky):
        self.desk, self._bluesky = desk, bluesky
        self.acknowledged = {}  # the text of each post, by its id
        self.verdicts = {}  # the post of each verdict, by its id
        self.answers = Counter()  # by HTTP status; 0 for none
        self.told_locked = 0
        self.slowest_verdict = 0.0
        self.due, self.batch = 0, 1  # posts still to send, and how many at a time
        self._numbers, self._random = itertools.count(), random.Random(0)
        demo = map(json.loads, DEMO_POSTS.read_text().splitlines())
        self._leads = [post["text"] for post in demo if post["label"] == "lead"]
        self._stopping = threading.Event()
        options = {"base_url": desk.url, "trust_env": False, "timeout": PATIENCE}
        self.api = httpx.Client(headers={"Authorization": f"Token {token}"}, **options)
        self._browser = httpx.Client(**options)

    @contextmanager
    def flowing(self):
        self._browser.get("/login/")
        assert self._submit("/login/", username="editor", password=PASSWORD).is_redirect
        with ThreadPoolExecutor() as pool:
            senders = [pool.submit(self._send_posts), pool.submit(self._give_verdicts)]
            try:
                yield
            finally:
                self._stopping.set()
        for sender in senders:
            sender.result()

    def send(self, texts):
        """Through the API, again and again until it is acknowledged. Returns the ids."""
        posts = {f"drill{next(self._numbers)}": text for text in texts}
        body = [{"id": id, "text": text} for id, text in posts.items()]
        while not self._stopping.is_set():
            if self._answered(lambda: self.api.post("/api/v1/posts/", json=body)):
                self.acknowledged |= posts
                break
            time.sleep(PAUSE_SECONDS)
        return list(posts)

    def stream(self, text):
        """A stream has no acknowledgement: all that it ever carried must arrive."""
        id = f"drill{next(self._numbers)}"
        self._bluesky.post(id, text)
        self.acknowledged[id] = text
        return id

    def _text(self):
        texts = self._leads if self._random.random() < LEADS else CHATTER
        return f"{self._random.choice(texts)} {self._random.randrange(10**6)}"

    def _send_posts(self):
        while not self._stopping.wait(PAUSE_SECONDS):
            if count := min(self.due, self.batch):
                streamed = int(count * STREAMED)
                for _ in range(streamed):
                    self.stream(self._text())
                self.send([self._text() for _ in range(count - streamed)])
                self.due -= count

    def _give_verdicts(self):
        unjudged = []
        while not self._stopping.wait(2 * PAUSE_SECONDS):
            if not unjudged:
                self._answered(lambda: self._browser.get("/"))
                if newest := self._answered(lambda: self.api.get("/api/v1/posts/?limit=20")):
                    # Only the numbered ones: "noise" on a fault's own post would change its way.
                    posts = newest.json()["results"]
                    unjudged = [post["id"] for post in posts if post["text"][-1:].isdigit()]
                continue
            started, post = time.monotonic(), unjudged.pop()
            verdict = self._random.choice(["lead", "noise"])
            if given := self._answered(self._submit, "/verdicts/", posts=post, verdict=verdict):
                self.verdicts[given.json()["given"][str(post)]] = post
                self.slowest_verdict = max(self.slowest_verdict, time.monotonic() - started)

    def _submit(self, path, **fields):
        token = self._browser.cookies["csrftoken"]
        return self._browser.post(path, data=fields | {"csrfmiddlewaretoken": token})

    def _answered(self, request, *arguments, **options):
        try:
            response = request(*arguments, **options)
        except httpx.TransportError:
            self.answers[0] += 1
            return None
        self.answers[response.status_code] += 1
        self.told_locked += "database is locked" in response.text
        return response if response.is_success else None
