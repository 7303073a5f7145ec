"""The `archive` benchmark: small plants in 1,500 words of fiction, whose sources lie among many unrelated documents."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from data_folder import Data, json_lines
from reports import Report
from spans import HeldRuns, Span, place_of
from trials import HONEST, Case, Reuse, Trial, archive_trial
from verdicts import Observation, is_found

from benchmarks.planting import COPIED_RUN, simple_sentences

DOCUMENT_WORDS = 1500
FEWEST_PARAGRAPHS = 12  # room for the ten plants of a mosaic
ORIGINAL_AFTER = 6  # the paragraphs ahead of a rewrite's original, in the document that carries it
CASES_OF_A_KIND = 100
MOSAICS = 20
CYRILLIC = {"a": "\u0430", "c": "\u0441", "e": "\u0435", "o": "\u043e", "p": "\u0440", "x": "\u0445"}
ZERO_WIDTH_SPACE, WORD_JOINER = "\u200b", "\u2060"


class Plant(NamedTuple):
    path: str
    original: str
    text: str


def excerpts(books: Path) -> Iterator[tuple[str, list[str]]]:
    """Each book as documents: a path and its paragraphs. A twentieth at each end is left out, for licences and indexes."""
    for book in sorted(books.glob("*.txt")):
        paragraphs = [paragraph.strip() for paragraph in book.read_text(encoding="utf-8").split("\n\n")]
        first, last = len(paragraphs) // 20, len(paragraphs) - len(paragraphs) // 20
        number = words = 0
        for at in range(first, last):
            words += len(paragraphs[at].split())
            if words >= DOCUMENT_WORDS:
                if at + 1 - first >= FEWEST_PARAGRAPHS:
                    yield f"{book.stem}/{number:04}.txt", paragraphs[first : at + 1]
                    number += 1
                first, words = at + 1, 0


def disguised(sentence: str, random: Random) -> str:
    def spoil(match: re.Match[str]) -> str:
        word = match.group()
        look_alike = "".join(CYRILLIC.get(letter, letter) for letter in word)
        return random.choice((look_alike, word[:2] + ZERO_WIDTH_SPACE + word[2:], word[0] + WORD_JOINER + word[1:]))

    return re.sub("[a-z]{3,}", spoil, sentence)


def draw_plants(documents: dict[str, list[str]], rewrites: Path, random: Random) -> list[tuple[str, list[Plant]]]:
    """Each case's kind and plants. The rewrites' originals are put into the documents."""
    paths = sorted(documents)
    unused = iter(random.sample(paths, len(paths)))

    def sentence() -> Plant:
        for path in unused:
            if choices := [one for paragraph in documents[path] for one in simple_sentences(paragraph, 14)]:
                chosen = random.choice(choices)
                return Plant(path, chosen, chosen)
        raise SystemExit("prose/books holds too few books; see docs/evaluation.md")

    drawn: list[tuple[str, list[Plant]]] = []
    for _ in range(CASES_OF_A_KIND):
        path, original, _ = sentence()
        hidden = Plant(path, original, disguised(original, random))
        drawn += [("disguised", [hidden]), ("sentence", [sentence()]), (HONEST, [])]
    for _ in range(MOSAICS):
        drawn.append(("mosaic", [sentence() for _ in range(10)]))
    for row, path in zip(json_lines(rewrites), random.sample(paths, len(paths)), strict=False):
        documents[path].insert(ORIGINAL_AFTER, row["original"])
        drawn += [(kind, [Plant(path, row["original"], text)]) for kind, text in row["rewrites"].items()]
    return drawn


def build(data: Data, seed: int, home: Path) -> list[Trial]:
    random = Random(seed)
    documents = dict(excerpts(data.path("prose") / "books"))
    drawn = draw_plants(documents, data.path("rewrites.jsonl"), random)
    for page in sorted((data.path("pan13") / "src").glob("*.txt")):
        documents[f"web/{page.name}"] = [page.read_text(encoding="utf-8")]
    archive = {path: "\n\n".join(paragraphs) + "\n" for path, paragraphs in documents.items()}

    hosts = list(excerpts(data.path("prose") / "hosts"))
    held = HeldRuns(COPIED_RUN, (" ".join(paragraphs) for _, paragraphs in hosts), archive)
    hosts = [(path, paragraphs) for path, paragraphs in hosts if not held.within(" ".join(paragraphs))]
    random.shuffle(drawn)

    submitted: list[tuple[Case, str]] = []
    for (kind, plants), (host, paragraphs) in zip(drawn, random.sample(hosts, len(drawn)), strict=True):
        pieces, reuses = [paragraph + "\n\n" for paragraph in paragraphs], []
        for at, plant in sorted(zip(random.sample(range(1, len(pieces)), len(plants)), plants, strict=True)):
            start = sum(map(len, pieces[:at]))
            pieces[at] = f"{plant.text} {pieces[at]}"
            origin = place_of(plant.original, archive[plant.path])
            reuses.append(Reuse(Span(start, start + len(plant.text)), {plant.path: origin}))
        # The rewrites of one original share its carrier, and so their part.
        subject = plants[0].path if plants else host
        submitted.append((Case(f"{len(submitted):04}", kind, subject, reuses), "".join(pieces)))
    return [archive_trial("fiction", archive, submitted, home)]


def is_paired_exactly(reuse: Reuse, report: Report) -> bool:
    """Whether the report sets the planted sentence beside its original, with or without the full stop."""

    def same(reported: Span, true: Span | None) -> bool:
        return true is not None and max(abs(reported.start - true.start), abs(reported.end - true.end)) <= 1

    return any(
        same(here, reuse.span) and same(there, reuse.sources.get(finding.source))
        for finding in report.findings
        for here, there in finding.sentences
    )


def observe(trial: Trial, case: Case, report: Report) -> Iterator[Observation]:
    if case.kind == HONEST:
        yield Observation("clean submissions accused", bool(report.findings))
    for reuse in case.reuses:
        yield Observation(case.kind, is_found(reuse, case, report))
        if case.kind in ("sentence", "mosaic"):
            yield Observation("exact sentence pairs", is_paired_exactly(reuse, report))
    planted = [reuse.span for reuse in case.reuses if reuse.span]
    own = case.length - case.whole.overlap(planted)
    unmarked = case.length - case.whole.overlap(planted + report.marked)
    yield Observation("original text marked", (own - unmarked) / own, weight=own)
