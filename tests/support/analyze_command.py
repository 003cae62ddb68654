"""`threeq analyze` through its real entry point, in this process or in a new one."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

import pytest

from threeq.cli.app import main

# Any look-up or connection beyond loopback is stopped before it happens, and reported.
_WATCHED = """
import sys

def watch(event, arguments):
    host = {"socket.connect": lambda: arguments[1][0], "socket.getaddrinfo": lambda: arguments[0]}.get(event)
    if host and host() != "127.0.0.1":
        print("OUTSIDE", host(), file=sys.stderr)
        raise OSError("no network")

sys.addaudithook(watch)
from threeq.cli.app import main
main()
"""


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def results(self):
        return [json.loads(line) for line in self.out.splitlines()]


def analyze(*arguments, stdin=b""):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with (
        patch.object(sys, "argv", ["threeq", "analyze", *map(str, arguments)]),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    out.flush()
    return Outcome(ended.value.code, out.buffer.getvalue().decode(), err.getvalue())


def command(*arguments):
    return [sys.executable, "-m", "threeq", "analyze", *map(str, arguments)]


def start(*arguments, **options):
    return subprocess.Popen(command(*arguments), **{"stderr": subprocess.PIPE, "text": True, **options})


def watched(*arguments):
    """A new process that writes OUTSIDE to standard error if it reaches for the network."""
    program = [sys.executable, "-c", _WATCHED, "analyze", *map(str, arguments)]
    return subprocess.Popen(program, stderr=subprocess.PIPE, text=True)


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
