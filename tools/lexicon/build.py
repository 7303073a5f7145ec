#!/usr/bin/env python3
"""Builds src/matching/tables/lexicon.bin from WordNet 3.0 and the wordfreq package.

usage: build.py WORDNET_DIR OUT      (Debian's wordnet-base puts WordNet in /usr/share/wordnet)

The table, with little-endian numbers:
    u32 words, u32 senses
    u32 hypernym[senses]     the number of each sense's first hypernym; a root holds its own number
    u32 offset[words]        where each record starts, counted from the first record
    records, sorted by word: u8 length, word; u8 rarity; u8 length, base form; u8 count, u32 sense[count]
Rarity is -10 ln(p), where p is the share of running words that have the word's stem.
The base form is empty unless the word is irregular. Senses come commonest first.

The index's analysis reads this table, so a changed table needs a new schema version.
"""

import math
import re
import struct
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import snowballstemmer
import wordfreq

COMMONEST_WORDS = 50_000  # beyond these, only words that WordNet knows: the rest is mostly names and typos
SENSES_A_WORD = 6
PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
SENSE_KEY_PARTS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
ENDINGS = {
    "n": ["s>", "ses>s", "xes>x", "zes>z", "ches>ch", "shes>sh", "men>man", "ies>y"],
    "v": ["s>", "ies>y", "es>e", "es>", "ed>e", "ed>", "ing>e", "ing>"],
    "a": ["er>", "est>", "er>e", "est>e"],
    "r": [],
}

Sense = tuple[str, str]  # part of speech, offset


@dataclass
class WordNet:
    senses: dict[tuple[str, str], list[Sense]] = field(default_factory=dict)
    irregular: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    hypernym: dict[Sense, Sense] = field(default_factory=dict)
    uses: Counter[tuple[str, str, int]] = field(default_factory=Counter)

    def lemmas(self, word: str, part: str) -> list[str]:
        forms = [word, *self.irregular.get((word, part), [])]
        for rule in ENDINGS[part]:
            ending, base = rule.split(">")
            if word.endswith(ending) and len(word) > len(ending) + 1:
                forms.append(word.removesuffix(ending) + base)
        return [form for form in dict.fromkeys(forms) if (form, part) in self.senses]

    def senses_of(self, word: str) -> list[Sense]:
        ranked = [
            (-self.uses[lemma, part, rank + 1], rank, sense)
            for part in PARTS.values()
            for lemma in self.lemmas(word, part)
            for rank, sense in enumerate(self.senses[lemma, part])
        ]
        return list(dict.fromkeys(sense for _, _, sense in sorted(ranked)))[:SENSES_A_WORD]

    def count(self, lemma: str, parts: str) -> int:
        return sum(self.uses[lemma, part, rank] for part in parts for rank in range(1, 20))

    def base_form(self, word: str) -> str:
        """The base of an irregular form, unless the word mostly stands for itself, as "ground" does."""
        bases = [(self.count(base, part), base) for part in "vn" for base in self.irregular.get((word, part), [])]
        uses, base = max(bases, default=(0, ""))
        return base if base != word and base.isalpha() and uses >= self.count(word, "nvar") else ""


def rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text(encoding="latin-1").splitlines() if not line.startswith(" ")]


def read_wordnet(folder: Path) -> WordNet:
    net = WordNet()
    for name, part in PARTS.items():
        for row in rows(folder / f"index.{name}"):
            net.senses[row[0], part] = [(part, offset) for offset in row[-int(row[2]) :]]
        for row in rows(folder / f"{name}.exc"):
            net.irregular[row[0], part] = row[1:]
        for row in rows(folder / f"data.{name}"):
            # Adjectives have no hypernyms; the head of a satellite's cluster plays that part.
            wanted = ("&",) if row[2] == "s" else ("@", "@i")
            at = next((i for i, item in enumerate(row[: row.index("|")]) if item in wanted), None)
            if at is not None:
                net.hypernym[part, row[0]] = (part, row[at + 1])
    for key, rank, count in rows(folder / "cntlist.rev"):
        lemma, rest = key.split("%")
        net.uses[lemma, SENSE_KEY_PARTS[rest[0]], int(rank)] += int(count)
    return net


def counted(data: bytes) -> bytes:
    return bytes([len(data)]) + data


def build(net: WordNet) -> bytes:
    stem = snowballstemmer.stemmer("english").stemWord
    shares = {w: p for w, p in wordfreq.get_frequency_dict("en", "large").items() if re.fullmatch("[a-z]{1,30}", w)}
    family = {word: stem(net.base_form(word) or word) for word in shares}
    family_share: dict[str, float] = {}
    for word, share in shares.items():
        family_share[family[word]] = family_share.get(family[word], 0.0) + share

    numbers: dict[Sense, int] = {}

    def number(sense: Sense) -> int:
        if sense not in numbers:
            numbers[sense] = len(numbers)
            number(net.hypernym.get(sense, sense))
        return numbers[sense]

    common = set(sorted(shares, key=lambda word: (-shares[word], word))[:COMMONEST_WORDS])
    offsets, records = [], bytearray()
    for word in sorted(shares):
        senses = [number(sense) for sense in net.senses_of(word)]
        if senses or word in common:
            offsets.append(len(records))
            records += counted(word.encode()) + bytes([round(-10 * math.log(family_share[family[word]]))])
            records += counted(net.base_form(word).encode()) + struct.pack(f"<B{len(senses)}I", len(senses), *senses)
    table = [len(offsets), len(numbers), *(numbers[net.hypernym.get(sense, sense)] for sense in numbers), *offsets]
    return struct.pack(f"<{len(table)}I", *table) + records


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).write_bytes(build(read_wordnet(Path(sys.argv[1]))))
