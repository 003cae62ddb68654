import gc
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_tests.integration_tests import RetrieversIntegrationTests
from word_embeddings import WordEmbeddings

from threeq.core import ThreeqError
from threeq.memory import Case, CaseStore


def cases(numbers):
    return [Case(text=f"w{number} x{number} shared", polarity="neutral") for number in numbers]


def finds_all(store, wanted):
    return [matches[0] for matches in store.search([c.text for c in wanted], 1)] == [
        (case, pytest.approx(1, abs=1e-3)) for case in wanted
    ]


def builds(folder):
    return [path.name for path in (folder / "cases.index").iterdir() if path.is_dir()]


@pytest.fixture
def folder(tmp_path):
    """Twenty indexed cases that no one has open."""
    store = CaseStore(tmp_path / "memory", WordEmbeddings())
    store.add(cases(range(20)))
    store.update_index()
    del store
    gc.collect()
    return tmp_path / "memory"


class TestRetriever(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _use(self, folder):
        self.folder = folder

    retriever_constructor = CaseStore
    retriever_query_example = "w3 x3"

    @property
    def retriever_constructor_params(self):
        return {"folder": self.folder, "embeddings": WordEmbeddings()}


async def test_a_document_carries_the_case(folder):
    (document,) = await CaseStore(folder, WordEmbeddings()).ainvoke("w3 x3", k=1)
    assert document.id == cases([3])[0].id
    assert Case(text=document.page_content, **document.metadata) == cases([3])[0]


def test_an_empty_store_finds_nothing(tmp_path):
    assert CaseStore(tmp_path, WordEmbeddings()).search(["a", "b"], 3) == [[], []]


def test_a_sound_index_is_extended_not_rebuilt(folder):
    first, embeddings = builds(folder), WordEmbeddings()
    for numbers in ([], [20], [], range(21, 30)):
        store = CaseStore(folder, embeddings)
        store.record.add(cases(numbers))
        assert store.search(["w1"], 1)[0][0][0] == cases([1])[0]
        del store
        gc.collect()
    assert builds(folder) == first
    assert [text for text in embeddings.seen if "shared" in text] == [c.text for c in cases(range(20, 30))]


def overwrite(pattern, change):
    def damage(index):
        (path,) = index.glob(pattern)
        path.write_bytes(change(path.read_bytes()))

    return damage


DAMAGE = {
    "missing": shutil.rmtree,
    "no stamp": lambda index: (index / "stamp.json").unlink(),
    "half a stamp": overwrite("stamp.json", lambda content: content[:30]),
    "zeroed vectors": overwrite("*/*/data_level0.bin", lambda content: bytes(len(content))),
    "cut graph header": overwrite("*/*/header.bin", lambda content: content[:9]),
    "garbled database": overwrite("*/chroma.sqlite3", lambda content: content[::-1]),
    "emptied database": overwrite("*/chroma.sqlite3", lambda content: b""),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_rebuilt_without_embedding_again(folder, damage):
    DAMAGE[damage](folder / "cases.index")
    store = CaseStore(folder, WordEmbeddings())
    store.update_index()
    assert not any("shared" in text for text in store.embeddings.seen)
    assert finds_all(store, cases(range(20)))


def test_embedders_can_change_and_take_turns(folder):
    others = [WordEmbeddings(seed=1), WordEmbeddings(size=32), *(WordEmbeddings(seed) for seed in (2, 3, 4))]
    first = CaseStore(folder, WordEmbeddings())
    for embeddings in others:
        assert finds_all(CaseStore(folder, embeddings), cases(range(20)))
    assert finds_all(first, cases(range(20)))


def test_an_index_ahead_of_a_restored_record_is_rebuilt(folder):
    backup = (folder / "cases.sqlite3").read_bytes()
    store = CaseStore(folder, WordEmbeddings())
    store.add(cases([50]))
    store.update_index()
    (folder / "cases.sqlite3").write_bytes(backup)
    store.add(cases([60, 61]))
    assert finds_all(store, cases([0, 60, 61]))


@pytest.mark.parametrize("read_only", [False, True])
def test_a_snapshot_is_blind_to_any_number_of_nearer_later_cases(folder, read_only):
    writer, reader = CaseStore(folder, WordEmbeddings()), CaseStore(folder, WordEmbeddings(), read_only)
    snapshot = reader.record.snapshot()
    before = reader.search(["w3 later"], 3, snapshot)
    writer.add(Case(text=f"w3 later w3 later {n}", polarity="positive") for n in range(100))
    writer.add([cases([3])[0].model_copy(update={"polarity": "negative"})])
    assert all("later" in case.text for case, _ in reader.search(["w3 later"], 3)[0])
    assert reader.search(["w3 later"], 3, snapshot) == before


def test_long_vectors_get_the_answers_of_exact_search(tmp_path):
    store = CaseStore(tmp_path, WordEmbeddings(size=900))
    store.add(Case(text=f"a{n % 5} b{n % 7} c{n % 11}", polarity="neutral") for n in range(200))
    queries = [f"a{n % 5} b{n % 7} c{n % 11} d{n}" for n in range(70)]
    exact = CaseStore(tmp_path, WordEmbeddings(size=900), read_only=True).search(queries, 3)
    assert store.search(queries, 3) == [[(c, pytest.approx(s, abs=2e-4)) for c, s in row] for row in exact]


def test_threads_share_a_store(folder):
    store = CaseStore(folder, WordEmbeddings())

    def add_and_find(number):
        store.add(cases([number]))
        return finds_all(store, cases([number]))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(add_and_find, range(20, 32)))


def test_an_embedders_failure_is_its_own_and_spares_the_index(folder):
    store, first = CaseStore(folder, WordEmbeddings()), builds(folder)
    store.record.add([Case(text="poison", polarity="neutral")])
    embed = store.embeddings.embed_query
    store.embeddings.embed_query = lambda text: 1 / 0 if text == "poison" else embed(text)
    with pytest.raises(ZeroDivisionError):
        store.update_index()
    assert builds(folder) == first


def test_anothers_chroma_settings_are_not_used(folder, monkeypatch):
    monkeypatch.setenv("CHROMA_API_IMPL", "no.such.Client")
    assert finds_all(CaseStore(folder, WordEmbeddings()), cases(range(20)))


def test_an_env_file_that_chroma_cannot_read_is_named(folder, monkeypatch):
    """Chroma reads ./.env as UTF-8 when it is imported, and PowerShell writes UTF-16."""
    monkeypatch.chdir(folder)
    (folder / ".env").write_text("KEY=value", "utf-16")
    for name in [name for name in sys.modules if name.startswith(("chromadb", "threeq.memory.chroma"))]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(ThreeqError, match=r"\.env"):
        CaseStore(folder, WordEmbeddings()).update_index()
