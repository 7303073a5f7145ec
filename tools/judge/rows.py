"""Has a build with the feature `fitting` check a trial, and labels the rows of features that it writes out."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spans import Span
from trials import Case, Trial

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Row:
    """A likeness, or one paragraph of it."""

    sources: list[str]
    here: list[Span]  # its pieces
    there: list[Span]
    runs: list[Span]  # its exact runs
    whole: int | None  # for a paragraph, the place of its likeness among the case's rows
    blind: Values  # all three are empty for a copy or a close edit
    alone: Values
    heard: Values

    @property
    def size(self) -> int:
        return sum(span.size for span in self.here)

    def share_in(self, others: list[Span]) -> float:
        return sum(span.overlap(others) for span in self.here) / self.size


@dataclass(frozen=True)
class Checked:
    trial: str
    case: Case
    rows: list[Row]
    features: list[tuple[str, str]]  # each one's name and direction


def checked(binary: Path, model: Path, trial: Trial, cache: Path) -> Iterator[Checked]:
    """The model decides which texts are sources and so no rivals, which the rows' features depend on."""
    with tempfile.TemporaryDirectory() as scratch:
        written = Path(scratch) / "rows.jsonl"
        environment = os.environ | {"CORPUSD_JUDGE_MODEL": str(model), "CORPUSD_JUDGE_ROWS": str(written)}

        def run(*words: str | Path) -> None:
            subprocess.run([binary, *words], env=environment, stdout=subprocess.DEVNULL, check=True)

        if trial.archive:
            data = cache / "corpora" / trial.digest
            run("ingest", trial.archive, "--data", data, "--json")
            run("check", *(case.file for case in trial.cases), "--data", data)
        else:
            pairs = Path(scratch) / "pairs.tsv"
            pairs.write_text("".join(f"{case.file}\t{case.against}\n" for case in trial.cases), encoding="utf-8")
            run("compare", "--pairs", pairs)
        cases = {(case.file.name, case.against and case.against.name): case for case in trial.cases}
        with written.open(encoding="utf-8") as lines:
            for line in map(json.loads, lines):
                against = None if trial.archive else Path(line["against"] or "").name
                if case := cases.get((Path(line["name"]).name, against)):
                    rows = [
                        Row(
                            [str(case.against)] if case.against else row["sources"],
                            [Span(*spans[:2]) for spans in row["spans"]],
                            [Span(*spans[2:]) for spans in row["spans"]],
                            [Span(*run) for run in row["runs"]],
                            row["whole"],
                            np.array(row["blind"], np.float32),
                            np.array(row["alone"], np.float32),
                            np.array(row["heard"], np.float32),
                        )
                        for row in line["rows"]
                    ]
                    yield Checked(trial.name, case, rows, line["features"])


def truth(row: Row, case: Case) -> float | None:
    """The share of a reuse that the row shows; 0 if it shows none; None where the data cannot say."""
    for reuse in case.reuses:
        origins = [reuse.sources[path] for path in row.sources if path in reuse.sources]
        taken = reuse.span or case.whole
        if inside := row.share_in([taken]) * bool(origins):
            from_there = any(origin is None or any(map(origin.meets, row.there)) for origin in origins)
            if inside < 0.5 or not from_there:
                return None
            # A scrap of a whole rewrite may be aligned with the wrong place of the right source.
            shown = inside * row.size / taken.size
            return shown if reuse.span or shown >= 0.03 else None
    # An honest text that shares a long run with the archive may have copied it.
    return None if row.share_in(row.runs) >= 0.5 else 0
