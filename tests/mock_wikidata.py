"""Wikidata's query service, on loopback."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit


class Reply(NamedTuple):
    status: int
    body: str = ""
    retry_after: str = ""


@contextmanager
def mock_wikidata(titles_by_class, first=()):
    """Sends the replies in `first`, where None hangs up, and then answers from the titles."""
    scripted = list(first)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = scripted.pop(0) if scripted else self.results()
            if reply is None:
                return
            self.send_response(reply.status)
            if reply.retry_after:
                self.send_header("Retry-After", reply.retry_after)
            self.end_headers()
            self.wfile.write(reply.body.encode())

        def results(self):
            if not re.match(r"\w+/[\d.]+ \((https?://|\S+@)\S+\)", self.headers["User-Agent"]):
                return Reply(403)
            [query] = parse_qs(urlsplit(self.path).query)["query"]
            titles = titles_by_class.get(re.search(r"wd:(Q\d+)", query)[1], [])
            rows = [{"title": {"type": "literal", "xml:lang": "ja", "value": t}} for t in titles]
            results = {"head": {"vars": ["title"]}, "results": {"bindings": rows}}
            return Reply(200, json.dumps(results))

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/sparql"
            yield SimpleNamespace(url=url)
        finally:
            server.shutdown()
