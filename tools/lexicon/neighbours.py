#!/usr/bin/env python3
"""Builds the tables of word neighbours in src/matching/tables, with sentence models.

usage: neighbours.py WORDNET_DIR CACHE_DIR OUT_DIR

Each word is embedded alone, and a language's vectors are centred. A root's neighbours are the roots whose
words lie nearest to its own. CACHE_DIR keeps the vectors, which take most of the time.

A table, with little-endian numbers:
    u32 roots
    u32 root[roots]          the low 32 bits of each root's XXH3 hash, in rising order; its place is its row
    u8  rarity[roots]        -10 ln(p), where p is the share of running words that have the root
    lists, each:             u32 rows; u32 start[rows + 1]; u16 neighbour[start[rows]], nearest first

english.bin is one table, with a list from its rows to its rows. The other languages lie three to a file, in
1/languages.bin and 2/languages.bin. Such a file starts with a line that has "CODE STEMMER BYTES" for each of its
languages, with commas between. Their tables follow, each with three lists:
from its rows to its rows, from its rows to those of English, and from those of English to its rows.

The index's analysis reads languages.bin, so a change to it needs a new schema version.
"""

import math
import re
import struct
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import wordfreq
import xxhash
from build import WordNet, read_wordnet
from numpy.typing import NDArray
from py_rust_stemmers import SnowballStemmer
from sentence_transformers import SentenceTransformer

# wordfreq's code, the ISO 639-3 code, and the Snowball stemmer.
LANGUAGES = [
    ("de", "deu", "German"),
    ("es", "spa", "Spanish"),
    ("fr", "fra", "French"),
    ("it", "ita", "Italian"),
    ("pt", "por", "Portuguese"),
    ("ru", "rus", "Russian"),
]
ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MANY_LANGUAGES_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH_ROOTS = 30_000  # the commonest; rarer ones are mostly names, which match only themselves
OTHER_ROOTS = 24_000
ROOTS_WITH_TWO_WORDS = 6_000  # one common stem often joins unrelated words, such as "general" and "generation"
ENGLISH_NEIGHBOURS = 32
OTHER_NEIGHBOURS = 16  # each language has three lists, and all must fit in 25 MB
SHORTLIST = 100  # the nearest words, among which the two adjustments below choose
LEAST_SIMILARITY = 0.38  # below this, a cosine mostly reflects spelling
COMMONEST_NEIGHBOUR = 0.0012  # a commoner root is a function word, or says as little as one
SYNONYM_BONUS = 0.15  # the models put opposites as near as synonyms, and WordNet tells them apart
SYNONYM_SENSES = 4  # rarer senses link almost any two words
RARITY_COST = 0.04  # for each nat by which a neighbour is the rarer, since writers and translators use common words
LANGUAGES_A_FILE = 3  # each file is a crate, of which a registry takes 10 MB
ROWS_AT_ONCE = 2_000

Vectors = NDArray[np.float32]


@dataclass
class Vocabulary:
    roots: list[str]  # in the order of their hashes
    shares: list[float]
    words: list[str]  # each root's commonest word, and then some second ones
    rows: list[int]  # the row of each of those words


def root_hash(root: str) -> int:
    return int(xxhash.xxh3_64_intdigest(root.encode())) & 0xFFFF_FFFF


def vocabulary(language: str, root_of: Callable[[str], str]) -> Vocabulary:
    forms: dict[str, list[str]] = defaultdict(list)
    shares: dict[str, float] = defaultdict(float)
    for word, share in wordfreq.get_frequency_dict(language, "large").items():
        if word.isalpha() and len(word) > 1 and (language != "en" or re.fullmatch("[a-z]+", word)):
            root = root_of(word)
            forms[root].append(word)
            shares[root] += share
    commonest = sorted(shares, key=lambda root: (-shares[root], root))[
        : ENGLISH_ROOTS if language == "en" else OTHER_ROOTS
    ]
    roots = [root for _, root in sorted({root_hash(root): root for root in reversed(commonest)}.items())]
    doubled = {root for root in commonest[:ROOTS_WITH_TWO_WORDS] if len(forms[root]) > 1}
    second = [row for row, root in enumerate(roots) if root in doubled]
    words = [forms[root][0] for root in roots] + [forms[roots[row]][1] for row in second]
    return Vocabulary(roots, [shares[root] for root in roots], words, [*range(len(roots)), *second])


def english_vocabulary(net: WordNet) -> Vocabulary:
    stem = SnowballStemmer("english").stem_word
    return vocabulary("en", lambda word: stem(net.base_form(word) or net.base_form(stem(word)) or word))


def embed(words: Vocabulary, model: str, cache: Path) -> Vectors:
    file = cache / f"{model.split('/')[1]}-{xxhash.xxh3_64_hexdigest(' '.join(words.words).encode())}.npy"
    if not file.exists():
        encoder = SentenceTransformer(model, device="cpu")
        lengths = [len(tokens) for tokens in encoder.tokenizer(words.words)["input_ids"]]
        found = np.zeros((len(lengths), encoder.get_sentence_embedding_dimension()), np.float32)
        for length in set(lengths):
            rows = [row for row, own in enumerate(lengths) if own == length]
            found[rows] = encoder.encode([words.words[row] for row in rows], batch_size=256, normalize_embeddings=True)
        np.save(file, found)
    vectors: Vectors = np.load(file)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def synonyms(words: Vocabulary, net: WordNet) -> list[set[int]]:
    """For each row, the rows that share one of its commonest senses."""
    senses = [net.senses_of(word)[:SYNONYM_SENSES] for word in words.words[: len(words.roots)]]
    holders = defaultdict(list)
    for row, own in enumerate(senses):
        for sense in own:
            holders[sense].append(row)
    return [{other for sense in own for other in holders[sense]} for own in senses]


def nearest(
    a: Vocabulary, x: Vectors, b: Vocabulary, y: Vectors, most: int, favoured: list[set[int]] | None = None
) -> bytes:
    """The list from the rows of `a`, whose words have the vectors `x`, to those of `b`."""
    near: list[dict[int, float]] = [{} for _ in a.roots]
    others = torch.from_numpy(y)
    for first in range(0, len(x), ROWS_AT_ONCE):
        cosines = torch.from_numpy(x[first : first + ROWS_AT_ONCE]) @ others.T
        values, places = cosines.topk(SHORTLIST)
        for row, own, words in zip(a.rows[first:], values.tolist(), places.tolist(), strict=False):
            # Two roots are as near as their nearest words.
            for cosine, word in zip(own, words, strict=True):
                near[row][b.rows[word]] = max(cosine, near[row].get(b.rows[word], 0.0))
    starts, found = [0], []
    for row, cosines_by_row in enumerate(near):
        ranked = []
        for other, cosine in cosines_by_row.items():
            similarity = cosine + (SYNONYM_BONUS if favoured and other in favoured[row] else 0)
            if (
                similarity >= LEAST_SIMILARITY
                and b.shares[other] <= COMMONEST_NEIGHBOUR
                and (a is not b or other != row)
            ):
                ranked.append((RARITY_COST * max(0, math.log(a.shares[row] / b.shares[other])) - similarity, other))
        found += [other for _, other in sorted(ranked)[:most]]
        starts.append(len(found))
    return struct.pack(f"<I{len(starts)}I{len(found)}H", len(a.roots), *starts, *found)


def head(words: Vocabulary) -> bytes:
    rarities = bytes(round(-10 * math.log(share)) for share in words.shares)
    return struct.pack(f"<I{len(rarities)}I", len(rarities), *map(root_hash, words.roots)) + rarities


def main(wordnet: Path, cache: Path, out: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    net = read_wordnet(wordnet)
    english = english_vocabulary(net)
    shared = embed(english, MANY_LANGUAGES_MODEL, cache)
    # Each model has its own false friends, which the mean of their cosines drops.
    both = np.hstack([embed(english, ENGLISH_MODEL, cache), shared]) / np.float32(math.sqrt(2))
    within = nearest(english, both, english, both, ENGLISH_NEIGHBOURS, synonyms(english, net))
    (out / "english.bin").write_bytes(head(english) + within)

    tables = {}
    for language, code, stemmer in LANGUAGES:
        words = vocabulary(language, SnowballStemmer(stemmer.lower()).stem_word)
        own, other = (words, embed(words, MANY_LANGUAGES_MODEL, cache)), (english, shared)
        lists = [nearest(*a, *b, OTHER_NEIGHBOURS) for a, b in [(own, own), (own, other), (other, own)]]
        tables[f"{code} {stemmer}"] = head(words) + b"".join(lists)
    for number, first in enumerate(range(0, len(tables), LANGUAGES_A_FILE), 1):
        held = list(tables.items())[first : first + LANGUAGES_A_FILE]
        contents = ",".join(f"{name} {len(table)}" for name, table in held)
        (out / f"{number}/languages.bin").write_bytes(f"{contents}\n".encode() + b"".join(table for _, table in held))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
