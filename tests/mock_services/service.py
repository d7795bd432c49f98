import asyncio
import json
import threading
from collections import deque
from contextlib import suppress

import pytest
from aiohttp import WSMsgType, web

TOKEN = "s3cret/t0ken+for=tests"


def on(*names):
    """Runs a test of the live sources against these services."""
    return pytest.mark.parametrize("service", names, indirect=True)


class MockService:
    """Runs in a thread of its own until closed.

    `refuse` answers the next requests for a path with an error, and `interrupt` breaks the open
    streams: "drop" disconnects, "stall" goes silent, even to pings, "half" sends half a message
    and disconnects, and "garble" sends half a message and carries on.
    """

    def __init__(self):
        self.requests = []  # (path, parameters) of each
        self.streams = []  # a queue for each open stream
        self._refusals = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._in_loop(self._start())

    def routes(self):
        raise NotImplementedError

    def refuse(self, path, status, headers=None, body=None, times=1):
        self._refusals.setdefault(path, deque()).extend([(status, headers, body or {})] * times)

    def stop_refusing(self):
        self._refusals = {}

    def interrupt(self, fault):
        self.broadcast(fault)

    def broadcast(self, message):
        for queue in list(self.streams):
            self._loop.call_soon_threadsafe(queue.put_nowait, message)

    def asked(self, path):
        return [parameters for asked, parameters in self.requests if asked == path]

    def close(self):
        self._in_loop(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _in_loop(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self):
        @web.middleware
        async def record(request, handler):
            is_form = request.content_type == "application/x-www-form-urlencoded"
            body = await request.json() if request.can_read_body and not is_form else {}
            self.requests.append((request.path, dict(request.query) | body))
            if refusals := self._refusals.get(request.path):
                status, headers, body = refusals.popleft()
                return web.json_response(body, status=status, headers=headers)
            return await handler(request)

        app = web.Application(middlewares=[record])
        app.add_routes(self.routes())
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def check_token(self, request):
        if (given := request.headers.get("Authorization")) != f"Bearer {TOKEN}":
            # It quotes the token, as a careless server might.
            raise web.HTTPUnauthorized(text=json.dumps({"error": f"Invalid: {given}"}))

    async def send_stream(self, request, send, backlog=(), on_stall=lambda: None):
        queue = asyncio.Queue()
        self.streams.append(queue)
        for message in backlog:
            queue.put_nowait(message)
        try:
            while (message := await queue.get()) not in ("drop", "stall"):
                if message in ("half", "garble"):
                    await send('{"data": {"id": "1", "text": "半分', whole=message == "garble")
                    if message == "half":
                        break
                else:
                    await send(message and json.dumps(message, ensure_ascii=False), whole=True)
        finally:
            self.streams.remove(queue)
        if message == "stall":
            on_stall()
            await asyncio.Future()
        request.transport.close()

    async def serve_socket(self, request, backlog=(), on_message=lambda message: None):
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)

        async def listen():  # which is also what answers pings
            async for message in socket:
                if message.type == WSMsgType.TEXT:
                    on_message(message.json())

        async def send(text, whole):
            if whole:
                await socket.send_str(text)
            else:
                request.transport.write(b"\x81\x7d" + text.encode())  # header says 125 bytes

        listening = asyncio.create_task(listen())
        try:
            with suppress(ConnectionError):
                await self.send_stream(request, send, backlog, on_stall=listening.cancel)
        finally:
            listening.cancel()
        return socket
