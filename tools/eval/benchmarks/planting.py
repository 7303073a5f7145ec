"""What the benchmarks that make their own archives have in common."""

import re
from collections import defaultdict
from collections.abc import Iterable

from data_folder import Row

CHANCE_RUN = 8  # honest texts on one subject share runs this long
COPIED_RUN = 12  # a text that shares a run this long with the archive cannot be called clean

# A sentence with no name, number or quotation, whose two ends any splitter agrees on.
SIMPLE_SENTENCE = re.compile(r"(?<=[a-z]{4}\. )[A-Z][a-z,; ]+[a-z]{3}\.(?= [A-Z])")


def simple_sentences(text: str, fewest_words: int) -> list[str]:
    return [sentence for sentence in SIMPLE_SENTENCE.findall(text) if fewest_words <= len(sentence.split()) <= 30]


def order_path(order: object) -> str:
    """Each archived text is an order of its own."""
    return f"{order}/final.txt"


def by(field: str, rows: Iterable[Row]) -> dict[str, list[Row]]:
    """The rows that have the field, by its value, in the order of first appearance."""
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if field in row:
            groups[row[field]].append(row)
    return dict(groups)
