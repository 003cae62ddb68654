"""An OpenAI-compatible server on loopback whose answers a test scripts. It shows plumbing, never quality.

    with ScriptedServer(lambda call: Fault(503) if call.number == 7 else by_keyword(call)) as server:
        Analyzer(model="scripted", base_url=server.url).invoke("A good day.")
    server.calls[0].question

A script takes a Call and returns a string, an Answer, a Fault or DROP. It may sleep or wait on an event.
"""

import contextlib
import json
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = object()  # close the connection without a reply


@dataclass
class Call:
    number: int  # from 1, in order of arrival
    path: str
    headers: dict
    body: dict

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def question(self):
        return self.messages[-1]["content"]

    @property
    def text(self):
        """The sentence that is being asked about, as opposed to a recalled case's."""
        questions = "\0".join(m["content"] for m in self.messages if m["role"] == "user")
        return re.findall(r'Given the sentence "(.*?)"[,.] ', questions, re.DOTALL)[-1]


@dataclass
class Answer:
    text: str
    finish_reason: str = "stop"
    prompt_tokens: int | None = None
    pause: float = 0  # seconds between streamed words
    fingerprint: str | None = None


@dataclass
class Fault:
    status: int
    message: str = "scripted fault"
    code: str | None = None
    headers: dict = field(default_factory=dict)


def by_keyword(call):
    """Positive if the text says "good" or 好, negative if "bad" or 差, otherwise neutral."""
    if "most crucial entity" in call.question:
        return f"The entity is {call.text.split()[-1].strip('.')[:40]}."
    if "Why is this entity" in call.question:
        return "It is what the speaker has in mind."
    text = call.text.lower()
    label = (
        "positive" if re.search("good|好", text) else "negative" if re.search("bad|差", text) else "neutral"
    )
    return f"The sentiment polarity is {label}."


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script=by_keyword, delay=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.delay = script, delay
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls = []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.connections = set()

    @property
    def options(self):
        """What names this server on the command line."""
        return ["--model", "scripted", "--base-url", self.url]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stop()

    def stop(self):
        """Go down, as a killed server does."""
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with contextlib.suppress(ConnectionError):  # the client gave up
            super().handle()
        self.server.connections.discard(self.connection)

    def do_POST(self):
        server = self.server
        sent = self.rfile.read(length := int(self.headers["content-length"]))
        if len(sent) < length:
            raise ConnectionError
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            server.calls.append(call := Call(len(server.calls) + 1, self.path, headers, json.loads(sent)))
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        time.sleep(server.delay)
        reply = server.script(call) if self.path.endswith("/v1/chat/completions") else Fault(404, "Not Found")
        with server.lock:
            server.in_flight -= 1
        if reply is DROP:
            self.close_connection = True
        elif isinstance(reply, Fault):
            self._send(reply.status, {"error": {"message": reply.message, "code": reply.code}}, reply.headers)
        else:
            self._answer(call, Answer(reply) if isinstance(reply, str) else reply)

    def _answer(self, call, answer):
        read = answer.prompt_tokens or sum(len(message["content"].split()) for message in call.messages)
        written = len(answer.text.split())
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        head = {"id": f"call-{call.number}", "created": 0, "model": call.body["model"]}
        head["system_fingerprint"] = answer.fingerprint
        ending = {"index": 0, "finish_reason": answer.finish_reason}
        if not call.body.get("stream"):
            choice = ending | {"message": {"role": "assistant", "content": answer.text}}
            self._send(200, head | {"object": "chat.completion", "choices": [choice], "usage": usage})
            return
        self._start(200, {"content-type": "text/event-stream", "connection": "close"})
        head["object"] = "chat.completion.chunk"
        for word in re.split(r"(?=\s)", answer.text):
            self._event(head | {"choices": [{"index": 0, "delta": {"role": "assistant", "content": word}}]})
            time.sleep(answer.pause)
        self._event(head | {"choices": [ending | {"delta": {}}], "usage": usage})
        self.wfile.write(b"data: [DONE]\n\n")

    def _event(self, content):
        self.wfile.write(f"data: {json.dumps(content)}\n\n".encode())

    def _send(self, status, content, headers=None):
        body = json.dumps(content).encode()
        self._start(
            status, {"content-type": "application/json", "content-length": len(body), **(headers or {})}
        )
        self.wfile.write(body)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass
