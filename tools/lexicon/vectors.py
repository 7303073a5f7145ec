#!/usr/bin/env python3
"""Builds vectors.bin, which gives each row of english.bin its meaning as 128 signed bytes.

usage: vectors.py WORDNET_DIR CACHE_DIR OUT_DIR

A root's words are embedded alone and centred, and their mean is cut to the directions in which the roots differ most.
Each vector has the length 255. The judge's weights depend on this table; the index does not.
"""

import sys
from pathlib import Path

import numpy as np
from build import read_wordnet
from neighbours import ENGLISH_MODEL, embed, english_vocabulary, head

DIMENSIONS = 128
LENGTH = 255


def main(wordnet: Path, cache: Path, out: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    english = english_vocabulary(read_wordnet(wordnet))
    if not (out / "english.bin").read_bytes().startswith(head(english)):
        sys.exit(f"{out / 'english.bin'} has other roots; run neighbours.py first")
    words = embed(english, ENGLISH_MODEL, cache)
    roots = np.zeros((len(english.roots), words.shape[1]), np.float32)
    np.add.at(roots, english.rows, words)
    directions = np.linalg.eigh(roots.T @ roots).eigenvectors[:, : -DIMENSIONS - 1 : -1]
    cut = roots @ directions
    cut *= LENGTH / np.linalg.norm(cut, axis=1, keepdims=True)
    (out / "vectors.bin").write_bytes(cut.round().clip(-127, 127).astype(np.int8).tobytes())


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
