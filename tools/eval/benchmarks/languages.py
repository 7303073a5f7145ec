"""News articles that people translated. A trial archives one version and submits another: `de>en` is German archived."""

from collections.abc import Iterator
from itertools import accumulate, cycle
from pathlib import Path
from random import Random

from data_folder import Data, Row, json_lines
from reports import Report
from spans import HeldRuns, Span
from trials import HONEST, Case, Reuse, Trial, archive_trial
from verdicts import Observation, is_found

from benchmarks.planting import COPIED_RUN, order_path

CROWD = 1500  # English school essays in each archive
PLANT_WORDS = 100


def directions(versions: list[str]) -> Iterator[tuple[str, str]]:
    """`de2` is a second German version of the same article."""
    for version in versions:
        if version.endswith("2"):
            yield version.removesuffix("2"), version
        elif version != "en":
            yield from ((version, "en"), ("en", version))


def text_of(article: Row, version: str, lines: slice = slice(None)) -> str:
    return " ".join(article["lines"][version][lines])


def opening(article: Row) -> slice:
    """The first lines that have PLANT_WORDS words in English."""
    totals = accumulate(len(line.split()) for line in article["lines"]["en"])
    return slice(1 + sum(total < PLANT_WORDS for total in totals))


def build(data: Data, seed: int, home: Path) -> list[Trial]:
    random, folder = Random(seed), data.path("essays")
    articles = json_lines(folder / "articles.jsonl")
    random.shuffle(articles)
    third = len(articles) // 3
    sources = articles[third:]
    # Newspapers share agencies' reports, so an article can hold another's words without being planted.
    english = {article["id"]: text_of(article, "en") for article in sources}
    held = HeldRuns(COPIED_RUN, (text_of(article, "en") for article in articles[:third]), english)
    hosts = [article for article in articles[:third] if not held.within(text_of(article, "en"))]
    school = [essay for essay in json_lines(folder / "essays.jsonl") if essay["group"] != "university"]
    crowd = {order_path(essay["id"]): essay["text"] for essay in random.sample(school, CROWD)}

    def trial(archived: str, written: str) -> Trial:
        kind = f"{archived}>{written.removesuffix('2')}"
        archive = crowd | {order_path(number): text_of(source, archived) for number, source in enumerate(sources)}
        submitted = [(Case(f"clean-{n}", HONEST, host["id"]), text_of(host, written)) for n, host in enumerate(hosts)]
        for number, (source, host) in enumerate(zip(sources, cycle(hosts))):
            middle = len(host["lines"][written]) // 2
            head = text_of(host, written, slice(middle)) + "\n\n"
            plant = text_of(source, written, opening(source))
            origin = Span(0, len(text_of(source, archived, opening(source))))
            reuse = Reuse(Span(len(head), len(head) + len(plant)), {order_path(number): origin})
            text = head + plant + "\n\n" + text_of(host, written, slice(middle, None))
            submitted.append((Case(str(number), kind, source["id"], [reuse]), text))
        return archive_trial(kind.replace(">", "-"), archive, submitted, home)

    return [trial(*direction) for direction in directions(list(articles[0]["lines"]))]


def observe(trial: Trial, case: Case, report: Report) -> Iterator[Observation]:
    if case.kind == HONEST:
        yield Observation("clean submissions accused", bool(report.findings))
    for reuse in case.reuses:
        found = is_found(reuse, case, report)
        yield Observation(case.kind, found)
        yield Observation("translated" if len(set(case.kind.split(">"))) > 1 else "same language", found)
