"""A tiny embedder for tests: texts are as near as the words they share."""

import re
import zlib

import numpy as np
from langchain_core.embeddings import Embeddings


class WordEmbeddings(Embeddings):
    def __init__(self, seed=0, size=48):
        self.seed, self.size = seed, size
        self.seen = []

    def embed_documents(self, texts):
        self.seen += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        seeds = [[self.seed, zlib.crc32(word.encode())] for word in re.findall(r"\w+|\S", text.lower())]
        return sum(np.random.default_rng(seed).normal(size=self.size) for seed in seeds).tolist()
