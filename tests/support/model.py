"""A scripted OpenAI-compatible server on loopback, for Chat Completions and Responses.

    with ModelServer() as server:
        server.reply = lambda request: {"answer": "yes"} if request.role == "frame" else Status(500)

`reply` returns a dict (sent as JSON), a str (sent as it is), or a Status, Reset, Hang or Completion. It may block.
"""

import json
import re
import socket
import struct
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .hosted_rules import Breach, check_request


@dataclass
class Status:
    """An HTTP reply. A str body becomes an error message in OpenAI's shape; bytes are sent as they are."""

    status: int
    body: object = "Scripted failure."
    headers: dict = field(default_factory=dict)
    code: str | None = None


class Reset:
    """Drops the connection."""


@dataclass
class Hang:
    """Says nothing until `release()`, then gives `then`. Closing the server drops it."""

    then: object = field(default_factory=Reset)
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()


@dataclass
class Completion:
    """A reply with its details set. `content` may also be a list of blocks, or None."""

    content: object = None
    finish_reason: str = "stop"
    refusal: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    usage: bool = True


def in_turn(*replies):
    """A `reply` that gives these in order, and the last from then on."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


class ModelRequest:
    def __init__(self, path, headers, body):
        self.path, self.headers, self.body = path, headers, body
        self.started, self.finished = time.monotonic(), None
        self.status = None  # of the reply; stays None if the connection was dropped
        self.api = "responses" if path.endswith("/responses") else "chat"
        self.model = body.get("model", "")
        self.messages = body.get("messages") or body.get("input") or []
        self.prompt = "\n\n".join(_text(message.get("content")) for message in self.messages)
        self.effort = body.get("reasoning_effort") or body.get("reasoning", {}).get("effort")
        self.format = body.get("response_format", {}).get("json_schema") or body.get("text", {}).get("format")
        self.role = self.format and self.format.get("name")  # None when the schema is in the prompt
        self.schema = self.format and self.format.get("schema")
        schema_length = len(json.dumps(self.schema, separators=(",", ":"))) if self.schema else 0
        self.input_tokens = (len(self.prompt) + schema_length) // 4
        if any(size % 1024 == 0 or size % 1000 == 0 for size in (self.input_tokens, self.input_tokens + 1)):
            self.input_tokens += 2  # a round count by chance looks like a cut prompt, and costs a second call

    def __repr__(self):
        return f"<{self.role} request to {self.model}: {self.input_tokens} tokens, HTTP {self.status}>"


class ModelServer(ThreadingHTTPServer):
    """`window` refuses longer prompts, or with `cuts_silently` counts only that much of them. `key` demands that key.

    `pages` maps other paths, such as /v1/models, to their JSON or to a function of the posted JSON.
    """

    request_queue_size = 1024

    def __init__(self, reply=None, *, window=None, cuts_silently=False, key=None, pages=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.reply = reply or (lambda _: Status(500, "No reply is scripted."))
        self.window, self.cuts_silently, self.key = window, cuts_silently, key
        self.pages = pages or {}
        self.requests = []
        self.probes = []  # paths asked for besides the model's
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.closing = threading.Event()
        self.connections = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # a client may leave at any time
            super().handle_error(request, client_address)

    def answer(self, request):
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            return Status(401, f"Incorrect API key provided: {given}.", code="invalid_api_key")
        if request.api == "chat" and re.match(r"gpt-5.*-(pro|codex)", request.model):
            return Status(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
        try:
            check_request(request)
        except Breach as breach:
            return Status(400, str(breach))
        if self.window and request.input_tokens > self.window:
            if not self.cuts_silently:
                message = (
                    f"This model's maximum context length is {self.window} tokens; you sent {request.input_tokens}."
                )
                return Status(400, message, code="context_length_exceeded")
            request.input_tokens = self.window
        try:
            reply = self.reply(request)
        except Exception as error:
            traceback.print_exc()
            return Status(418, f"The scripted reply raised {error!r}")
        while isinstance(reply, Hang):
            reply.reached.set()
            while not reply.released.wait(0.02):
                if self.closing.is_set():
                    return Reset()
            reply = reply.then
        return reply


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self):
        self._page(None)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith(("/v1/chat/completions", "/v1/responses")):
            self._page(body)
            return
        request = ModelRequest(self.path, self.headers, body)
        self.server.requests.append(request)
        reply = self.server.answer(request)
        request.finished = time.monotonic()
        if isinstance(reply, Reset):
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            self.connection.close()
            return
        if not isinstance(reply, Status):
            reply = Status(200, _completed(request, reply if isinstance(reply, Completion) else Completion(reply)))
        request.status = reply.status
        self._send(reply)

    def _page(self, posted):
        self.server.probes.append(self.path)
        page = self.server.pages.get(self.path, Status(404, "No such page."))
        page = page(posted) if callable(page) else page
        self._send(page if isinstance(page, Status) else Status(200, page))

    def _send(self, reply):
        body = reply.body
        if isinstance(body, str):
            body = {"error": {"message": body, "type": reply.code or "error", "param": None, "code": reply.code}}
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _text(content):
    return "".join(block.get("text", "") for block in content) if isinstance(content, list) else content or ""


def _completed(request, reply):
    content = json.dumps(reply.content, ensure_ascii=False) if isinstance(reply.content, dict) else reply.content
    read = request.input_tokens if reply.input_tokens is None else reply.input_tokens
    written = len(_text(content)) // 4 if reply.output_tokens is None else reply.output_tokens
    names = ("prompt", "completion") if request.api == "chat" else ("input", "output")
    usage = {
        f"{names[0]}_tokens": read,
        f"{names[0]}_tokens_details": {"cached_tokens": reply.cached_tokens},
        f"{names[1]}_tokens": written,
        f"{names[1]}_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
        "total_tokens": read + written,
    }
    common = {"id": "scripted", "model": request.model, "usage": usage if reply.usage else None}
    if request.api == "chat":
        message = {"role": "assistant", "content": content, "refusal": reply.refusal}
        choice = {"index": 0, "finish_reason": reply.finish_reason, "message": message}
        return {**common, "object": "chat.completion", "created": 0, "choices": [choice]}
    block = {"type": "output_text", "text": _text(content), "annotations": []}
    if reply.refusal:
        block = {"type": "refusal", "refusal": reply.refusal}
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reply.finish_reason)
    status = "incomplete" if reason else "completed"
    return {
        **common,
        "object": "response",
        "created_at": 0,
        "status": status,
        "incomplete_details": reason and {"reason": reason},
        "text": request.body.get("text"),
        "output": [{"id": "message", "type": "message", "role": "assistant", "status": status, "content": [block]}],
    }
