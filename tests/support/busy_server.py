"""A benchmark of plumbing: how busy `threeq analyze` keeps a scripted server that takes 1 s a call.

python tests/support/busy_server.py [TEXTS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scripted_server import ScriptedServer, by_keyword

CONCURRENCY, SECONDS_A_CALL = 64, 1.0


def main(texts=2000):
    ends = []

    def script(call):
        ends.append(time.perf_counter())
        return by_keyword(call)

    with tempfile.TemporaryDirectory() as folder, ScriptedServer(script, SECONDS_A_CALL) as server:
        source = Path(folder, "texts.txt")
        source.write_text("".join(f"Order {n} was good.\n" for n in range(texts)))
        command = ["analyze", source, "-o", Path(folder, "out.jsonl"), "--concurrency", str(CONCURRENCY)]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "threeq", *command, *server.options], check=True)
        whole = time.perf_counter() - start
    ideal = len(ends) * SECONDS_A_CALL / CONCURRENCY
    serving = max(ends) - min(ends) + SECONDS_A_CALL
    print(f"{len(ends):,} calls in {whole:.1f} s; server busy {ideal / whole:.0%} of the command,", end=" ")
    print(f"{ideal / serving:.0%} from its first call to its last")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
