"""What a page gets when it watches an address: in the test's process, or over a real stream."""

import json
import time
from contextlib import contextmanager

from tests.running_desk import PATIENCE


def pushed_html(client, address, editor=None):
    """A list and its cards, as `editor` or else as someone with no verdict on them sees them."""
    parts = client.get(address, headers={"HX-Request": "true"}).json()
    viewer = str(editor and editor.pk)
    return parts.pop("list", "") + "".join(p.get(viewer, p["others"]) for p in parts.values())


def column_html(client, column):
    return pushed_html(client, f"/board/feed/?{column.filters}")


@contextmanager
def event_stream(client, *addresses, origin=""):
    """An iterator over the events that an httpx client gets."""
    with client.stream("GET", f"{origin}/events/", params={"watch": addresses}) as response:
        lines = _patiently(response.raise_for_status().iter_lines())
        yield (json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:"))


def _patiently(lines):
    """The client's own timeout never comes, since the server keeps the stream alive."""
    deadline = time.monotonic() + PATIENCE
    for line in lines:
        assert time.monotonic() < deadline, "Gave up waiting for an event"
        yield line
