import json
import signal
import subprocess
import sys
import threading

import pytest
from scripted_server import ScriptedServer, by_keyword

# Any look-up or connection beyond loopback is stopped before it happens, and reported.
WATCHED = """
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


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("ending", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_run_repeats_only_the_calls_in_flight_and_contacts_nothing_else(tmp_path, ending, status):
    stuck, released = threading.Semaphore(0), threading.Event()

    def script(call):
        if 20 < call.number <= 24:
            stuck.release()
            released.wait(120)
        return by_keyword(call)

    source, output = tmp_path / "in.txt", tmp_path / "out.jsonl"
    source.write_text("".join(f"A good thing {n}.\n" for n in range(12)))
    with ScriptedServer(script) as server:
        command = [sys.executable, "-c", WATCHED, "analyze", source, "-o", output, "--concurrency", "4"]
        with subprocess.Popen([*command, *server.options], stderr=subprocess.PIPE, text=True) as run:
            try:
                assert all(stuck.acquire(timeout=90) for _ in range(4))
                run.send_signal(getattr(signal, ending))
                _, messages = run.communicate(timeout=60)
            finally:
                run.kill()
                released.set()
        assert run.returncode == status and "Traceback" not in messages
        resumed = subprocess.run([*command, *server.options], capture_output=True, text=True, check=True)
    assert [json.loads(line)["polarity"] for line in output.read_text().splitlines()] == ["positive"] * 12
    assert len(server.calls) == 12 * 3 + 4 and "OUTSIDE" not in resumed.stderr
