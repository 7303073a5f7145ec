#!/usr/bin/env python3
"""Prints the quality figures of a corpusd binary. docs/evaluation.md describes the data and each figure."""

import argparse
import json
import shlex
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from signal import SIG_DFL, SIGPIPE, signal

from benchmarks import BENCHMARKS, load
from data_folder import Data, MissingSet
from mistakes import MISTAKES, describe
from reading import READING
from reports import Binary, Report
from trials import PARTS, Case, Trial
from verdicts import Figure, Observation, confidence, figures_of

TARGET = Path(__file__).resolve().parents[2] / "target"
SMALLEST_CHANGE = 0.02  # in one case's share; below it, a passage's edge has moved by a few words

ByCase = dict[str, list[Observation]]


def checked(name: str, binary: Binary, args: argparse.Namespace) -> Iterator[tuple[str, Trial, Case, Report]]:
    for whole in load(name, Data(args.data, args.cache), args.seed, args.part):
        trial = whole.matching(args.only)
        if trial.cases:
            for case, report in zip(trial.cases, binary.reports(trial), strict=True):
                yield f"{trial.name}/{case.name}", trial, case, report


def observe(name: str, binary: Binary, args: argparse.Namespace) -> ByCase:
    observed: ByCase = defaultdict(list)
    if name in READING:
        for label, observation in READING[name](Data(args.data, args.cache), binary):
            if args.only in label:
                observed[label].append(observation)
    else:
        for label, trial, case, report in checked(name, binary, args):
            observed[label] = [*BENCHMARKS[name].observe(trial, case, report), *confidence(case, report)]
    return observed


def conclude(name: str, observed: ByCase) -> dict[str, Figure]:
    figures = figures_of(chain.from_iterable(observed.values()))
    return BENCHMARKS[name].conclude(figures) if name in BENCHMARKS else figures


def number(figure: Figure | None) -> str:
    return f"{round(figure.value, 4):g}" if figure else "-"


def print_figures(name: str, columns: list[dict[str, Figure]]) -> None:
    """The last column is of the binary that is measured, and the first of the one that it is set against."""
    print(f"\n{name:50}{'before' if len(columns) > 1 else '':>{10 * len(columns) - 10}}{'value':>10}{'of':>8}")
    for figure in sorted(set(chain.from_iterable(columns))):
        values = "".join(f"{number(column.get(figure)):>10}" for column in columns)
        print(f"  {figure:48}{values}{columns[-1].get(figure, Figure(0, 0)).observations:8}", flush=True)


def print_changes(before: ByCase, after: ByCase) -> None:
    for label in after:
        old, new = figures_of(before[label]), figures_of(after[label])
        for figure in sorted(old.keys() & new.keys()):
            if abs(new[figure].value - old[figure].value) >= SMALLEST_CHANGE:
                print(f"  {label:28} {figure}: {number(old[figure])} -> {number(new[figure])}")


def print_cases(observed: ByCase) -> None:
    for label, own in observed.items():
        print(f"  {label:28}", "; ".join(f"{name}: {number(figure)}" for name, figure in figures_of(own).items()))


def print_mistakes(name: str, binary: Binary, args: argparse.Namespace) -> None:
    described = (
        describe(label, mistake, trial, case, binary)
        for label, trial, case, report in checked(name, binary, args)
        for mistake in MISTAKES[args.show](case, report)
    )
    for text in islice(described, args.limit):
        print(text)


def measure(name: str, binaries: list[Binary], args: argparse.Namespace) -> None:
    observed = [observe(name, binary, args) for binary in binaries]
    columns = [conclude(name, own) for own in observed]
    if args.json:
        values = [{figure: round(value, 4) for figure, (value, _) in column.items()} for column in columns]
        print(json.dumps({"benchmark": name} | dict(zip(("figures", "before"), reversed(values), strict=False))))
    else:
        print_figures(name, columns)
    if args.show == "changed":
        print_changes(*observed)
    elif args.show == "cases":
        print_cases(observed[-1])
    elif args.show and name in BENCHMARKS:
        print_mistakes(name, binaries[-1], args)


def arguments() -> argparse.Namespace:
    names = [*BENCHMARKS, *READING]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder of public sets")
    add("benchmarks", nargs="*", default=names, help=f"of {', '.join(names)}; all by default")
    add("--bin", type=Path, default=TARGET / "release/corpusd", help="the binary to measure")
    add("--against", type=Path, metavar="BIN", help="an earlier binary, whose figures are printed beside")
    add("--flags", type=shlex.split, default=[], help="for check and compare, as in --flags='--set-aside-quoted'")
    add("--seed", type=int, default=1, help="which draw of archives and submissions")
    add("--part", choices=PARTS, help="only the cases on one half of the subjects")
    add("--only", default="", metavar="TEXT", help="only the cases whose name, kind, set or subject holds this")
    add("--show", choices=["cases", "changed", *MISTAKES], help="after the figures, list cases or print mistakes")
    add("--limit", type=int, default=20, help="how many mistakes to print")
    add("--json", action="store_true", help="a line of JSON for each benchmark")
    add("--cache", type=Path, default=TARGET / "eval", help="where built archives and reports are kept")
    args = parser.parse_intermixed_args()
    if unknown := set(args.benchmarks).difference(names):
        parser.error(f"no benchmark is called {min(unknown)}; choose from {', '.join(names)}")
    if not args.data.is_dir():
        parser.error(f"{args.data} is no folder; docs/evaluation.md says how to lay one out")
    for binary in (args.bin, args.against):
        if binary and not binary.is_file():
            parser.error(f"{binary} is no file; run `cargo build --release`, or name a binary with --bin")
    if args.show == "changed" and not args.against:
        parser.error("--show changed needs --against")
    return args


def main() -> int:
    signal(SIGPIPE, SIG_DFL)
    args, status = arguments(), 0
    binaries = [Binary(path, args.cache, args.flags) for path in (args.against, args.bin) if path]
    for name in args.benchmarks:
        try:
            measure(name, binaries, args)
        except MissingSet as missing:
            print(f"{name} was not measured: {missing}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
