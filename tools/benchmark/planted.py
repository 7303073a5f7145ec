#!/usr/bin/env python3
"""Plants the archives of `papers` and `essays` in a large corpus, and shows what that does to their figures."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "eval"))
from benchmarks import BENCHMARKS, load
from data_folder import Data, Row
from reports import Binary, Report, read_report
from trials import Case, Trial
from verdicts import figures_of


def papers_and_essays(sets: Data, cases: int | None) -> tuple[Trial, Trial]:
    [papers], [essays] = (trial for trial in load("papers", sets) if trial.name == "large"), load("essays", sets)
    return replace(papers, cases=papers.cases[:cases]), replace(essays, cases=essays.cases[:cases])


def compare_quality(name: str, trial: Trial, binary: Binary, data: Path) -> None:
    """The trial's figures as the evaluation gives them, and against this data folder."""

    def figures_from(reports: Sequence[Report]) -> dict[str, float]:
        pairs = zip(trial.cases, reports, strict=True)
        observed = (one for case, report in pairs for one in BENCHMARKS[name].observe(trial, case, report))
        return {figure: value for figure, (value, _) in figures_of(observed).items()}

    cases: list[Case] = trial.cases
    messages: list[Row] = binary.require("check", *(case.file for case in cases), "--data", data, "--json").messages()
    after = figures_from([read_report(message, case) for message, case in zip(messages, cases, strict=True)])
    for figure, before in figures_from(binary.reports(trial)).items():
        print(f"{name}, {figure:44}{before:8.4f} alone, {after.get(figure, 0):8.4f} here", flush=True)


def copy_of(corpus: Path, folder: Path) -> Path:
    def copy(source: str, target: str) -> None:
        """The files of an index or a library never change, so a link does for them."""
        is_fixed = Path(source).relative_to(corpus).parts[0] in ("index", "libraries")
        (os.link if is_fixed else shutil.copy2)(source, target)

    return shutil.copytree(corpus, folder / "data", copy_function=copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets, as docs/evaluation.md lays it out")
    parser.add_argument("corpus", type=Path, help="a data folder that nothing is using; it is left as it is")
    parser.add_argument("--cases", type=int, help="the most cases of each evaluation set")
    parser.add_argument("--bin", type=Path, default=Path("target/release/corpusd"))
    parser.add_argument("--cache", type=Path, default=Path("target/eval"), help="the evaluation's cache")
    args = parser.parse_args()
    binary, trials = Binary(args.bin, args.cache), papers_and_essays(Data(args.data, args.cache), args.cases)
    for name, trial in zip(("papers", "essays"), trials, strict=True):
        with tempfile.TemporaryDirectory(dir=args.corpus.parent) as scratch:
            data = copy_of(args.corpus, Path(scratch))
            binary.require("ingest", str(trial.archive), "--data", data)
            compare_quality(name, trial, binary, data)


if __name__ == "__main__":
    main()
