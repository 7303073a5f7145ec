"""Stretches of text, in code points, and the runs of words that texts share."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

WORD = re.compile(r"\w+")


class Span(NamedTuple):
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def meets(self, other: "Span") -> bool:
        return max(self.start, other.start) < min(self.end, other.end)

    def overlap(self, others: Iterable["Span"]) -> int:
        """How much of this span the others cover. What two of them cover counts once."""
        return sum(min(self.end, end) - max(self.start, start) for start, end in joined(filter(self.meets, others)))

    def half_covered(self, others: Iterable["Span"]) -> bool:
        return 2 * self.overlap(others) >= self.size


def joined(spans: Iterable[Span]) -> list[Span]:
    """The union of the spans, in order."""
    union: list[Span] = []
    for span in sorted(spans):
        if union and span.start <= union[-1].end:
            union[-1] = Span(union[-1].start, max(union[-1].end, span.end))
        else:
            union.append(span)
    return union


def place_of(part: str, text: str) -> Span:
    start = text.index(part)
    return Span(start, start + len(part))


def run_keys(text: str, length: int) -> list[int]:
    """A key for the run of `length` words that starts at each word. Keys hold within one process only."""
    words = tuple(map(str.lower, WORD.findall(text)))
    return [hash(words[first : first + length]) for first in range(len(words) - length + 1)]


class HeldRuns:
    """Which documents of an archive hold each run of words of some submissions."""

    def __init__(self, length: int, submissions: Iterable[str], archive: Mapping[str, str]) -> None:
        self.length = length
        asked = {key for text in submissions for key in run_keys(text, length)}
        self.holders: dict[int, set[str]] = defaultdict(set)
        for path, text in archive.items():
            for key in asked.intersection(run_keys(text, length)):
                self.holders[key].add(path)

    def within(self, text: str, but_for: Collection[str] = ()) -> list[Span]:
        """Where one of those submissions has a run that a document holds, other than the documents named."""
        keys = enumerate(run_keys(text, self.length))
        firsts = [first for first, key in keys if key in self.holders and self.holders[key].difference(but_for)]
        words = list(WORD.finditer(text)) if firsts else []
        return joined(Span(words[first].start(), words[first + self.length - 1].end()) for first in firsts)
