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


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
