"""A process that stores and searches cases, and reports each one that the store has acknowledged."""

from word_embeddings import WordEmbeddings

from threeq.memory import Case, CaseStore


def write_cases(folder, name, count, acknowledged):
    acknowledged.send(None)
    store = CaseStore(folder, WordEmbeddings())
    for number in range(count):
        text = f"{name}a{number} {name}b{number}"
        store.add([Case(text=text, polarity="neutral")])
        acknowledged.send(text)
        assert store.search([text], 1)[0][0][0].text == text
