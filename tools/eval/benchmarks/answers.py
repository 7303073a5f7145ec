"""Short answers that people copied, revised or wrote alone, each compared with its task's article."""

from collections.abc import Iterator
from pathlib import Path

from data_folder import Data, table
from reports import Report
from trials import HONEST, Case, Reuse, Trial, pair_trial
from verdicts import Observation

COPIED_SIMILARITY = 0.2


def build(data: Data, seed: int, home: Path) -> list[Trial]:
    folder, cases = data.path("short-answers"), []
    for row in table(folder / "labels.csv"):
        file, article, category = folder / row["File"], folder / f"orig_task{row['Task']}.txt", row["Category"]
        if category != "orig":
            kind, reuses = (HONEST, []) if category == "non" else (category, [Reuse(None, {str(article): None})])
            cases.append(Case(file.stem, kind, row["Task"], reuses, category, file=file, against=article))
    return [pair_trial("answers", cases)]


def observe(trial: Trial, case: Case, report: Report) -> Iterator[Observation]:
    right = (report.similarity < COPIED_SIMILARITY) == (case.kind == HONEST)
    yield Observation(case.group, right)
    yield Observation("accuracy", right)
