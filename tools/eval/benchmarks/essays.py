"""School and university essays, hundreds to a prompt. A submission is a further essay, as it is or with one plant."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from data_folder import Data, Row, json_lines
from reports import Report
from spans import HeldRuns, Span, place_of
from trials import HONEST, Case, Reuse, Trial, archive_trial
from verdicts import Observation, is_found, marked_beyond_runs

from benchmarks.planting import CHANCE_RUN, COPIED_RUN, by, order_path, simple_sentences

HONEST_OF_GROUP = (("reading", 300), ("opinion", 300), ("university", 80))
CARRIERS_OF_KIND = {"llm-major": 1, "recycled": 30}  # their originals are paragraphs, put into so many archived essays
SPARE_CARRIERS = 900
COPIED_SENTENCES = 50
PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


class Plant(NamedTuple):
    kind: str
    original: str
    text: str
    holders: list[str]  # the ids of the archived texts that hold the original
    prompt: str | None  # of the essay that it was taken from, if it was


def writer(essay: Row) -> str:
    return str(essay.get("author", essay["id"]))


def with_paragraph(text: str, paragraph: str, random: Random) -> tuple[str, Span]:
    ends = [match.start() for match in PARAGRAPH_BREAK.finditer(text)] or [len(text)]
    end = random.choice(ends)
    head = text[:end] + "\n\n"
    return head + paragraph + text[end:], Span(len(head), len(head) + len(paragraph))


def rewritten(
    rows: list[Row], essays: dict[str, Row], archive: dict[str, str], carriers: Iterator[str], random: Random
) -> Iterator[Plant]:
    """Puts each row's original into the archive. A row without a rewrite only adds to the crowd."""
    for number, row in enumerate(rows):
        prompt = None
        if "source" in row:
            holders, prompt = [row["source"]], essays[row["source"]]["prompt"]
        elif row["kind"] in CARRIERS_OF_KIND:
            holders = [next(carriers) for _ in range(CARRIERS_OF_KIND[row["kind"]])]
            for holder in holders:
                archive[holder], _ = with_paragraph(archive[holder], row["original"], random)
        else:
            holders = [f"added-{number}"]
            archive[holders[0]] = row["original"]
        if "rewrite" in row:
            yield Plant(row["kind"], row["original"], row["rewrite"], holders, prompt)


def copied(essays: dict[str, Row], archive: dict[str, str], carriers: Iterator[str]) -> list[Plant]:
    """Sentences whose beginning and end no other archived essay has."""
    plants: list[Plant] = []
    while len(plants) < COPIED_SENTENCES:
        essay = essays[next(carriers)]
        if sentences := simple_sentences(essay["text"], 16):
            first = sentences[0]
            if len([text for text in archive.values() if first[:40] in text or first[-40:] in text]) == 1:
                plants.append(Plant("sentence", first, first, [essay["id"]], essay["prompt"]))
    return plants


def build(data: Data, seed: int, home: Path) -> list[Trial]:
    random, folder = Random(seed), data.path("essays")
    essays = {row["id"]: row for row in json_lines(folder / "essays.jsonl")}
    rewrites = json_lines(folder / "rewrites.jsonl")

    # A writer's essays are all archived or all left out, since people reuse their own words.
    needed = {writer(essays[source]) for source in by("source", rewrites)}
    unneeded = [essay for essay in essays.values() if writer(essay) not in needed]
    groups = by("group", unneeded)
    honest = [essay for group, count in HONEST_OF_GROUP for essay in random.sample(groups[group], count)]
    left_out = {writer(essay) for essay in honest}
    archive = {name: essay["text"] for name, essay in essays.items() if writer(essay) not in left_out}

    usable = [essay["id"] for essay in unneeded if essay["id"] in archive]
    carriers = iter(random.sample(usable, len(rewrites) + SPARE_CARRIERS))
    plants = list(rewritten(rewrites, essays, archive, carriers, random))
    plants += copied(essays, archive, carriers)
    archive = {order_path(name): text for name, text in archive.items()}

    texts = [essay["text"] for essay in honest]
    long_runs, short_runs = HeldRuns(COPIED_RUN, texts, archive), HeldRuns(CHANCE_RUN, texts, archive)
    submitted: list[tuple[Case, str]] = []

    def submit(kind: str, essay: Row, text: str, reuses: list[Reuse]) -> None:
        shared, suspect = short_runs.within(text), bool(long_runs.within(essay["text"]))
        case = Case(f"{len(submitted):04}", kind, essay["prompt"], reuses, essay["group"], shared, suspect)
        submitted.append((case, text))

    for essay in honest:
        submit(HONEST, essay, essay["text"], [])
    clean = [essay for essay, (case, _) in zip(honest, submitted, strict=True) if not case.suspect]
    on_prompt, on_any_opinion = by("prompt", clean), by("group", clean)["opinion"]
    for plant in plants:
        host = random.choice(on_prompt.get(plant.prompt or "", on_any_opinion))
        text, span = with_paragraph(host["text"], plant.text, random)
        paths = map(order_path, plant.holders)
        submit(plant.kind, host, text, [Reuse(span, {path: place_of(plant.original, archive[path]) for path in paths})])
    return [archive_trial("essays", archive, submitted, home)]


def observe(trial: Trial, case: Case, report: Report) -> Iterator[Observation]:
    for reuse in case.reuses:
        found = is_found(reuse, case, report)
        yield Observation(f"found: {case.kind}", found)
        if case.kind.startswith("model-"):
            yield Observation(f"found or a lead: {case.kind}", found or bool(report.leads & case.sources))
        elsewhere = (finding.here for finding in report.findings if finding.source not in reuse.sources)
        yield Observation("plants laid to a wrong source", (reuse.span or case.whole).half_covered(elsewhere))
    if case.kind != HONEST:
        return
    yield Observation(f"honest marked: {case.group}", marked_beyond_runs(case, report))
    if not case.suspect:
        yield Observation(f"honest accused: {case.group}", bool(report.findings))
        yield Observation("honest with a lead", bool(report.leads))
    if report.findings:
        primary = [finding for finding in report.findings if finding.primary]
        yield Observation("sources to read", len({finding.source for finding in primary}))
        explained = case.whole.overlap(finding.here for finding in primary)
        yield Observation("matches that they explain", explained / case.whole.overlap(report.marked))
