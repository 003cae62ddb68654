import contextlib
import multiprocessing
import random
import shutil
import subprocess
import sys
import time

import pytest
from case_writer import write_cases
from word_embeddings import WordEmbeddings

from threeq.memory import CaseStore


@pytest.fixture
def start_writer(tmp_path):
    if "forkserver" not in multiprocessing.get_all_start_methods():
        pytest.skip("fifty fresh interpreters would take minutes")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "threeq.memory.store", "threeq.memory.chroma_index"])

    def start(name, count):
        receiver, sender = context.Pipe(duplex=False)
        process = context.Process(target=write_cases, args=(tmp_path, name, count, sender), daemon=True)
        process.start()
        sender.close()
        receiver.recv()
        return process, receiver

    return start


def acknowledged(process, receiver):
    process.join()
    texts = []
    with receiver, contextlib.suppress(EOFError):
        while True:
            texts.append(receiver.recv())
    return texts


def found(folder, texts):
    return [matches[0][0].text for matches in CaseStore(folder, WordEmbeddings()).search(texts, 1)]


def test_four_processes_write_at_once(start_writer, tmp_path):
    writers = [start_writer(f"p{number}", 8) for number in range(4)]
    texts = [text for writer in writers for text in acknowledged(*writer)]
    assert [process.exitcode for process, _ in writers] == [0] * 4
    assert len(texts) == 32
    assert found(tmp_path, texts) == texts


def test_fifty_kills_lose_no_acknowledged_case(start_writer, tmp_path):
    rng, texts = random.Random(0), []
    writers = [start_writer(f"p{number}", 1000) for number in range(4)]
    for number in range(4, 54):
        time.sleep(rng.uniform(0, 0.15))
        process, receiver = writers.pop(rng.randrange(len(writers)))
        assert process.is_alive()
        process.kill()
        texts += acknowledged(process, receiver)
        if number < 50:
            writers.append(start_writer(f"p{number}", 1000))
    assert texts
    assert found(tmp_path, texts) == texts


def on_a_small_disk(folder, script):
    """Run Python with an 8 MB disk at `folder` that only it can see."""
    mounted = ["unshare", "-rm", "sh", "-ec", 'mount -t tmpfs -o size=8m tmpfs "$0"; exec "$@"', folder]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("needs Linux user namespaces")
    done = subprocess.run(
        [*mounted, sys.executable, "-c", START + script, folder], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


START = """
import contextlib, pathlib, subprocess, sys, pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from threeq.core import ThreeqError
from threeq.memory import Case, CaseStore

disk = pathlib.Path(sys.argv[1])
def open_store(name="memory"):
    return CaseStore(disk / name, DeterministicFakeEmbedding(size=16))
def nearest(store, text):
    return store.search([text], 1)[0][0][0].text
first, second = Case(text="first", polarity="neutral"), Case(text="second " * 9000, polarity="neutral")
"""


def test_a_full_disk_is_named_and_damages_nothing(tmp_path):
    script = """
store = open_store()
store.add([first])
with contextlib.suppress(OSError):
    (disk / "filler").write_bytes(bytes(2**24))
with pytest.raises(ThreeqError, match="disk is full"):
    store.add([second])
with pytest.raises(ThreeqError, match="full"):
    store.update_index()
assert store.record.cases() == [first]
(disk / "filler").unlink()
store.add([second])
assert [nearest(store, case.text) for case in (first, second)] == [first.text, second.text]
"""
    on_a_small_disk(tmp_path, script)


def test_a_read_only_folder_answers_and_refuses_writes(tmp_path):
    script = """
open_store().record.add([first])
subprocess.run(["mount", "-o", "remount,bind,ro", disk], check=True)
assert nearest(open_store(), "first") == "first"
with pytest.raises(ThreeqError, match="read-only"):
    open_store().add([second])
with pytest.raises(ThreeqError, match="Read-only file system"):
    open_store("new")
"""
    on_a_small_disk(tmp_path, script)
