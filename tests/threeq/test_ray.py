"""`threeq analyze --ray local`: a real Ray instance on loopback. Each start costs seconds."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from analyze_command import analyze, command, start
from scripted_server import ScriptedServer, by_keyword

from threeq.files import read_results
from threeq.run.ray_parts import cut, plan
from threeq.run.ray_pool import Pool, size_pool
from threeq.run.ray_session import ray_session
from threeq.run.source import Source
from threeq.settings import Settings

# Not imported here: `ray_session` must set Ray's variables first.
pytestmark = pytest.mark.skipif(find_spec("ray") is None, reason="needs the ray extra")
psutil = pytest.importorskip("psutil")

LLM = {"model": "llama", "base_url": "http://127.0.0.1:1/v1"}


@pytest.mark.parametrize(
    ("options", "cluster", "expected"),
    [
        ({}, {"CPU": 64}, Pool(actors=64, cpus=1, gpus=0, concurrency=8)),
        ({}, {"CPU": 64, "GPU": 4}, Pool(4, 1, 1, 8)),
        (LLM | {"concurrency": 128}, {"CPU": 64, "GPU": 4}, Pool(4, 1, 0, 32)),
        (LLM | {"concurrency": 8, "escalate": 0.8}, {"CPU": 64}, Pool(8, 1, 0, 1)),
        ({"model": "hf:small"}, {"CPU": 16}, Pool(2, 8, 0, 4)),
    ],
)
def test_the_pool_fits_the_cluster_and_the_model(options, cluster, expected):
    assert size_pool(Settings(**options), cluster, parts=1000) == expected


def test_a_text_that_parquet_holds_as_bytes_reaches_the_workers_as_text(tmp_path):
    pq.write_table(pa.table({"text": ["汤很差".encode()]}), tmp_path / "in.parquet")
    (part,) = cut({"file": 0, "parts": "[0]"}, [plan(Source(path=tmp_path / "in.parquet"))], part_rows=10)
    assert json.loads(part["records"]) == [{"text": "汤很差"}]


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def actors(run):
    for process in psutil.Process(run.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "MapBatches(Worker)" in " ".join(process.cmdline()):
                yield process


def listening_on(processes):
    hosts = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            hosts |= {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"}
    return {host.removeprefix("::ffff:") for host in hosts}


@pytest.mark.skipif(sys.platform == "win32", reason="Ray's process names are POSIX ones")
def test_a_killed_worker_and_a_killed_job_lose_and_double_no_row(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    (inputs / "a.csv").write_text(
        "id,review\n" + "".join(f"{n},Good {n // 256}-{n % 6}\n" for n in range(800))
    )
    (inputs / "b.jsonl").write_text(json.dumps({"text": "汤很差", "source_file": "mine"}) + '\n""\n')
    stops = {text: threading.Event() for text in ("Good 1-0", "Good 3-0")}
    over = threading.Event()

    def hang_once_in_two_parts(call):
        if call.text in stops and not stops[call.text].is_set():
            stops[call.text].set()
            over.wait(600)
        return by_keyword(call)

    with ScriptedServer(hang_once_in_two_parts) as server:
        options = ("--method", "direct", *server.options)
        arguments = (inputs, "--ray", "local", "-o", tmp_path / "out", *options)
        with start(*arguments) as run:
            try:
                assert stops["Good 1-0"].wait(300)
                (worker,) = actors(run)
                worker.kill()
                assert stops["Good 3-0"].wait(300)
            finally:
                family = psutil.Process(run.pid).children(recursive=True)
                hosts = listening_on(family)
                run.kill()
                kill(family)
                over.set()
        assert hosts <= {"127.0.0.1", "::1"}
        assert not (tmp_path / "out").exists()

        server.calls = []
        with start(*arguments) as resumed:
            closing_line = resumed.stderr.read().splitlines()[-1]
        assert resumed.returncode == 0, closing_line
        assert closing_line.startswith("802 rows (1 blank), 0 errors")
        assert not any(call.text.startswith(("Good 0", "Good 1")) for call in server.calls)
        single = [
            (name, r) for name in ("a.csv", "b.jsonl") for r in analyze(inputs / name, *options).results
        ]

    spread = [result.model_dump() for result in read_results(tmp_path / "out")]
    assert spread[-2]["input"] == {"source_file": "mine", "threeq_source_file": "b.jsonl"}
    assert [(r["input"].popitem()[1], r) for r in spread] == single
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_a_running_cluster_gives_the_embedded_labels_of_one_process(tmp_path):
    texts = ["Absolutely loved it.", "汤太咸了。", "We arrived on Tuesday."]
    (tmp_path / "in.txt").write_text("\n".join(texts * 400), "utf-8")
    (tmp_path / "broken.csv").write_text('id,text\n1,"open\n')
    memory = ("--memory", tmp_path / "memory")
    correct = ("memory", "correct", *memory, "--text", texts[2], "--polarity", "negative")
    subprocess.run([sys.executable, "-m", "threeq", *correct], check=True)

    with patch.dict(os.environ), ray_session("local"):
        import ray

        options = ("--ray", ray.get_runtime_context().gcs_address, "-o", tmp_path / "out", *memory)
        refused = subprocess.run(command(tmp_path / "broken.csv", *options), capture_output=True, text=True)
        run = subprocess.run(command(tmp_path / "in.txt", *options), capture_output=True, text=True)

    assert refused.stderr.endswith("threeq: broken.csv, line 2: a quote opens here and is never closed\n")
    assert refused.returncode == 2
    assert run.returncode == 0, run.stderr
    assert "Warning" not in run.stderr
    single = [
        (r["row"], r["polarity"], r["decided_by"]) for r in analyze(tmp_path / "in.txt", *memory).results
    ]
    assert [(r.row, r.polarity, r.decided_by) for r in read_results(tmp_path / "out")] == single
    assert single[2] == (3, "negative", "memory")
