"""Whole documents, honest or rewritten, against archives in which their subject is common, rare or recycled."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from data_folder import Data, Row, json_lines
from reports import Report
from spans import HeldRuns
from trials import HONEST, Case, Reuse, Trial, archive_trial
from verdicts import Observation, marked_beyond_runs

from benchmarks.planting import CHANCE_RUN, by, order_path

MOST_HONEST_OF_A_SET = 150
SMALL_ARCHIVES = 60
SMALL_SIZE = 20
ARCHIVED_REWRITES = 3
ACCUSING_SHARE = 0.05
LOOSE_KINDS = ("essay-expanded", "review-from-notes")  # they add matter of their own, so a lead is a fair answer


class Papers:
    def __init__(self, folder: Path, home: Path) -> None:
        self.home = home
        self.documents = json_lines(folder / "documents.jsonl")
        self.rewrites = json_lines(folder / "rewrites.jsonl")
        self.by_id = {row["id"]: row for row in self.documents}
        self.rewrites_of = by("source", self.rewrites)

    def hold_out(self, random: Random) -> list[Row]:
        """A fifth of each subject that has several documents, so that the rest stay as its peers."""
        candidates = []
        for peers in by("subject", self.documents).values():
            if len(peers) > 1:
                candidates += random.sample(peers, len(peers) // 5 or 1)
        chosen = []
        for members in by("set", candidates).values():
            chosen += random.sample(members, min(len(members), MOST_HONEST_OF_A_SET))
        return chosen

    def recycled(self, random: Random) -> Trial:
        submitted, archived = [], list(self.documents)
        for family in self.rewrites_of.values():
            if len(family) > ARCHIVED_REWRITES:
                newest, *earlier = random.sample(family, 1 + ARCHIVED_REWRITES)
                submitted.append(newest)
                archived += earlier
        return self.trial("recycled", archived, submitted)

    def small(self, name: str, honest: list[Row], others: list[Row], random: Random) -> Trial:
        """One honest document of each set, with one or two peers each, and a rewrite of whatever has one."""
        submitted = [random.choice(members) for members in by("set", honest).values()]
        subjects = [row["subject"] for row in submitted]
        archived = []
        for subject in subjects:
            peers = [row for row in others if row["subject"] == subject]
            archived += random.sample(peers, min(random.choice([1, 2]), len(peers)))
        archived += random.sample([row for row in others if row["subject"] not in subjects], SMALL_SIZE - len(archived))
        submitted += [random.choice(self.rewrites_of[row["id"]]) for row in archived if row["id"] in self.rewrites_of]
        return self.trial(name, archived, submitted)

    def trial(self, name: str, archived: list[Row], submitted: list[Row]) -> Trial:
        archive = {order_path(row["id"]): row["text"] for row in archived}
        held = HeldRuns(CHANCE_RUN, (row["text"] for row in submitted), archive)

        def case(number: int, row: Row) -> Case:
            original = self.by_id[row.get("source", row["id"])]
            family = [original, *self.rewrites_of[original["id"]]] if "source" in row else []
            sources = [path for member in family if (path := order_path(member["id"])) in archive]
            return Case(
                name=f"{number:04}",
                kind=row.get("kind", HONEST),
                subject=original["subject"],
                reuses=[Reuse(None, dict.fromkeys(sources))] if sources else [],
                group=original["set"],
                shared=held.within(row["text"], but_for=sources),
            )

        return archive_trial(name, archive, [(case(n, row), row["text"]) for n, row in enumerate(submitted)], self.home)


def build(data: Data, seed: int, home: Path) -> list[Trial]:
    random, papers = Random(seed), Papers(data.path("papers"), home)
    honest = papers.hold_out(random)
    held_out = {row["id"] for row in honest}
    others = [row for row in papers.documents if row["id"] not in held_out]
    rewrites = [row for row in papers.rewrites if row["source"] not in held_out]
    return [
        papers.trial("large", others, honest + rewrites),
        papers.recycled(random),
        *(papers.small(f"small-{number:02}", honest, others, random) for number in range(SMALL_ARCHIVES)),
    ]


def observe(trial: Trial, case: Case, report: Report) -> Iterator[Observation]:
    setting = trial.name.partition("-")[0]
    if case.kind == HONEST:
        yield Observation(f"accused, {setting}: {case.group}", marked_beyond_runs(case, report) >= ACCUSING_SHARE)
        if setting == "large" and case.group == "use":
            yield Observation("any match, large: use", bool(report.findings))
        return
    sources = case.sources
    marked = case.whole.overlap(finding.here for finding in report.findings if finding.source in sources)
    yield Observation(
        f"marked, large: {case.kind}" if setting == "large" else f"marked, {setting}", marked / case.length
    )
    yield Observation(f"true source first, {setting}", any(first.source in sources for first in report.findings[:1]))
    if setting == "large" and case.kind in LOOSE_KINDS:
        yield Observation(f"found or a lead: {case.kind}", bool(marked or report.leads & sources))
