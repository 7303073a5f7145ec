"""The benchmarks of the matcher. `load("papers", Data(folder, cache), seed)` gives one's trials.

Each module draws its cases from one seeded generator. The order of the draws decides which cases a seed gives, so a
change to that order changes every published figure.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import spans
import trials
from data_folder import Data, locked, replace_file
from reports import Report
from trials import Case, Trial
from verdicts import Figure, Observation

from benchmarks import answers, essays, fiction, languages, pan, papers, planting


@dataclass(frozen=True)
class Benchmark:
    sets: tuple[str, ...]
    build: Callable[[Data, int, Path], list[Trial]]
    observe: Callable[[Trial, Case, Report], Iterator[Observation]]
    conclude: Callable[[dict[str, Figure]], dict[str, Figure]] = dict  # for figures that are made of others


BENCHMARKS = {
    "papers": Benchmark(("papers",), papers.build, papers.observe),
    "essays": Benchmark(("essays",), essays.build, essays.observe),
    "languages": Benchmark(("essays",), languages.build, languages.observe),
    "archive": Benchmark(("prose", "pan13", "rewrites.jsonl"), fiction.build, fiction.observe),
    "pan": Benchmark(("pan13",), pan.build, pan.observe, pan.conclude),
    "answers": Benchmark(("short-answers",), answers.build, answers.observe),
}


def load(name: str, data: Data, seed: int = 1, part: str | None = None) -> list[Trial]:
    """The benchmark's trials, built unless the cache holds them for this data, seed and code."""
    benchmark = BENCHMARKS[name]
    modules = (sys.modules[benchmark.build.__module__], planting, spans, trials)
    code = [Path(str(module.__file__)).read_text(encoding="utf-8") for module in modules]
    home = data.cache / "trials" / name
    listing = home / f"{trials.digest_of([seed, code, *map(data.stamp, benchmark.sets)])}.json"
    with locked(home):
        if not listing.exists():
            print(f"building {name}, draw {seed}", file=sys.stderr)
            home.mkdir(exist_ok=True)
            replace_file(listing, trials.to_json(benchmark.build(data, seed, home)).encode())
    narrowed = (trial.only(part) for trial in trials.from_json(listing.read_text(encoding="utf-8")))
    return [trial for trial in narrowed if trial.cases]
