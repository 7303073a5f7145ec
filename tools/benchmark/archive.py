"""Makes an archive, grown from prose or copied from essays, and submissions with planted reuse."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mean

import numpy as np

WORDS = 1500
FIRST_PART = 20_000  # the documents in archive/first, which is also measured alone
DRAFT_EVERY = 20  # after the first part, one document in this many is a near copy of the one before it
SUBMISSIONS = 400
PAGE_WORDS = 300
BREAK = "\n\n"
SENTENCE = re.compile(r"(?<=[a-z]{4}\. )[A-Z][a-z,; ]{70,160}[a-z]{3}\.(?= [A-Z])")


@dataclass
class Submission:
    text: str
    source: str  # the name of the file that one sentence was copied from


def cut(book: Path) -> Iterator[str]:
    paragraphs: list[str] = []
    words = 0
    for paragraph in book.read_text(encoding="utf-8", errors="replace").split(BREAK):
        paragraphs.append(paragraph.strip())
        words += len(paragraph.split())
        if words >= WORDS:
            yield BREAK.join(paragraphs)
            paragraphs, words = [], 0


def markov(documents: list[str], seed: int, words: int = WORDS) -> Iterator[str]:
    """A first-order chain: each word follows the last as often as it does in the documents."""
    numbers: dict[str, int] = {}
    tokens = (word for text in documents for word in text.replace(BREAK, " \0 ").split())
    sequence = np.fromiter((numbers.setdefault(word, len(numbers)) for word in tokens), dtype=np.int32)
    spelled = np.array([BREAK if word == "\0" else f"{word} " for word in numbers], dtype=object)
    followers = np.roll(sequence, -1)[np.argsort(sequence, kind="stable")]
    counts = np.bincount(sequence)
    starts = np.cumsum(counts) - counts
    rng = np.random.default_rng(seed)
    length = round(words * len(sequence) / (len(sequence) - counts[numbers["\0"]]))
    while True:
        steps = [rng.choice(sequence, 4000)]
        for _ in range(length - 1):
            last = steps[-1]
            steps.append(followers[starts[last] + (rng.random(len(last)) * counts[last]).astype(np.int64)])
        yield from ("".join(spelled[row].tolist()) for row in np.array(steps).T)


def is_draft(number: int) -> bool:
    return number >= FIRST_PART and number % DRAFT_EVERY == DRAFT_EVERY - 1


def draft_of(text: str) -> str:
    """The text without every hundredth word, which keeps about 0.9 of its shingles."""
    return " ".join(word for at, word in enumerate(text.split(" ")) if at % 100 != 99)


def grow(prose: Path, work: Path, size: int, seed: int = 1) -> None:
    """Writes work/archive, and work/submissions.json from books that stay out of the archive."""
    rng = random.Random(seed)
    books = sorted(prose.rglob("*.txt"))
    rng.shuffle(books)
    hosts: list[str] = []
    while len(hosts) < 2 * SUBMISSIONS and len(books) > 1:
        hosts += cut(books.pop())
    real = [document for book in books for document in cut(book)][:size]
    if len(hosts) < SUBMISSIONS or len(real) < SUBMISSIONS:
        raise SystemExit(f"{prose} holds too little: it needs several .txt books, about 3 million words in all")

    texts, last = chain(real, markov(real, seed)), ""
    for number, text in zip(range(size), texts):
        last = draft_of(last) if is_draft(number) else text
        write(work, number, last)
    plant(real, hosts, work, rng)


def copy(essays: Path, work: Path, seed: int = 1) -> None:
    """The same from a folder of essays as they are, of which some stay out of the archive."""
    rng = random.Random(seed)
    texts = [path.read_text(encoding="utf-8") for path in sorted(essays.rglob("*.txt"))]
    if len(texts) < 10 * SUBMISSIONS:
        raise SystemExit(f"{essays} holds too little: it needs {10 * SUBMISSIONS} essays as .txt files")
    rng.shuffle(texts)
    hosts, real = texts[:SUBMISSIONS], texts[SUBMISSIONS : SUBMISSIONS + FIRST_PART]
    for number, text in enumerate(real):
        write(work, number, text)
    plant(real, hosts, work, rng)


def write(work: Path, number: int, text: str) -> None:
    path = work / "archive" / ("first" if number < FIRST_PART else "rest") / f"{number // 1000:04}" / f"{number}.txt"
    if number % 1000 == 0:
        path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def plant(real: list[str], hosts: list[str], work: Path, rng: random.Random) -> None:
    """Puts one sentence of the archive into each host."""
    rng.shuffle(hosts)
    numbers = rng.sample(range(min(len(real), FIRST_PART)), min(len(real), FIRST_PART))
    plants = ((number, rng.choice(found)) for number in numbers if (found := SENTENCE.findall(real[number])))
    submissions = []
    for host, (number, sentence) in zip(
        hosts[:SUBMISSIONS], (plant for plant in plants if len(plant[1].split()) >= 14)
    ):
        paragraphs = host.split(BREAK)
        paragraphs.insert(rng.randrange(len(paragraphs)), sentence)
        submissions.append({"text": BREAK.join(paragraphs), "source": f"{number}.txt"})
    (work / "submissions.json").write_text(json.dumps(submissions), encoding="utf-8")


def submissions(work: Path) -> list[Submission]:
    return [Submission(**row) for row in json.loads((work / "submissions.json").read_text(encoding="utf-8"))]


def of_pages(parts: list[Submission], pages: int) -> list[str]:
    """Long submissions, each joined from short ones."""
    count = min(len(parts), round(pages * PAGE_WORDS / mean(len(part.text.split()) for part in parts)))
    return [BREAK.join(part.text for part in parts[at : at + count]) for at in range(0, len(parts) - count + 1, count)]
