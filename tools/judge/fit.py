#!/usr/bin/env python3
"""Fits the judge's model and writes its weights. docs/matching.md describes the method.

cargo build --release --features fitting
PYTHONPATH=tools/eval tools/judge/fit.py DATA
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import lightgbm
import numpy as np
from benchmarks import load
from data_folder import Data
from rows import Checked, Values, checked, truth
from trials import PARTS

ROOT = Path(__file__).resolve().parents[2]
MODEL = ROOT / "src/core/check/judge/model.txt"
# What it costs to miss one whole reuse, and to make one false finding. A set with many cases is given less for each.
WORTH = {"papers": 2.5, "essays": 14.0, "languages": 2.5, "archive": 3.5, "pan": 3.0, "answers": 10.0}
HARM = {"papers": 5.0, "essays": 1.0, "languages": 1.0, "archive": 1.0, "pan": 1.0, "answers": 5.0}
# The small archives hold the same texts again.
REPEATED = 0.3
# Two answers of one model to one prompt can be nearly the same text.
DOUBTFUL = {"llm-essays": 0.3}
# Each row is also shown as `compare` would see it, and as it is seen before any rival is heard.
OTHER_VIEWS = 0.5
# And as if both texts had little else, since the sets have no short honest texts, and some short sources.
SHORT_VIEW = 0.5
TREES = 250
SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.05,
    "max_depth": 4,
    "num_leaves": 16,
    "min_sum_hessian_in_leaf": 1.0,
    "lambda_l2": 5.0,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
DIRECTIONS = {"up": 1, "down": -1, "free": 0}

Example = tuple[Values, bool, float]


def in_short_texts(values: Values, names: list[str], random: Random) -> Values:
    """The row of the same passage in two texts of up to three times its length, whose rest says nothing."""
    row, times = dict(zip(names, values, strict=True)), random.choice([1, random.uniform(1, 3)])
    row |= dict.fromkeys(("words_here", "words_there"), times * row["words"])
    row |= dict.fromkeys(("covered_here", "covered_there", "followed_share"), 1 / times)
    row |= {"pieces": 1, "paper_density": row["density"], "rest_held": random.uniform(0, 0.1) * (times - 1)}
    kept = (times - 1) / 2
    row |= {name: kept * value for name, value in row.items() if name.startswith("around_") or name == "kinship"}
    return np.array(list(row.values()), np.float32)


def examples(benchmark: str, one: Checked) -> Iterator[Example]:
    names, random = [name for name, _ in one.features], Random(one.case.name)
    # An essay resembles dozens on its prompt, and nobody compares it with each of them.
    compared = 0.5 / max(1, len({row.sources[0] for row in one.rows})) if benchmark == "essays" else 1.0
    for row in one.rows:
        shown = truth(row, one.case)
        if shown is None or not row.alone.size:
            continue
        weight = WORTH[benchmark] * max(shown, 0.1) if shown else HARM[benchmark] * DOUBTFUL.get(one.case.group, 1.0)
        weight *= REPEATED if one.trial.startswith("small") and shown else 1.0
        views = [(row.heard, weight)]
        if not one.case.against:
            views += [
                (row.alone, OTHER_VIEWS * weight * (1.0 if shown else compared)),
                (row.blind, OTHER_VIEWS * weight),
            ]
        yield from ((values, bool(shown), own) for values, own in views)
        if not one.case.against:
            values, own = random.choice(views)
            yield in_short_texts(values, names, random), bool(shown), SHORT_VIEW * len(views) * own


def fit(all_examples: Iterable[Example], features: list[tuple[str, str]]) -> lightgbm.Booster:
    values, labels, weights = map(np.array, zip(*all_examples, strict=True))
    print(f"{len(labels)} rows, of which {labels.sum()} are reuse", file=sys.stderr)
    bounds = {"monotone_constraints": [DIRECTIONS[direction] for _, direction in features]}
    table = lightgbm.Dataset(values, labels, weight=weights, feature_name=[name for name, _ in features])
    return lightgbm.train(SETTINGS | bounds, table, TREES)


def written(model: lightgbm.Booster) -> str:
    names = model.feature_name()

    def tree(node: dict[str, Any]) -> str:
        if "leaf_value" in node:
            return f"{node['leaf_value']:.4f}"
        split = f"{names[node['split_feature']]}<={node['threshold']:.5g}"
        return f"{split} {tree(node['left_child'])} {tree(node['right_child'])}"

    return "".join(f"{tree(one['tree_structure'])}\n" for one in model.dump_model()["tree_info"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, help="the folder of public sets, as docs/evaluation.md lays it out")
    add("--bin", type=Path, default=ROOT / "target/release/corpusd", help="a build with the feature `fitting`")
    add("--part", choices=PARTS, help="fit on one half of the subjects, to measure on the other")
    add("--start", type=Path, default=MODEL, help="the model that says which texts are no rivals")
    add("--out", type=Path, default=MODEL)
    add("--cache", type=Path, default=ROOT / "target/eval")
    args = parser.parse_args()
    found: list[Example] = []
    for benchmark in WORTH:
        for trial in load(benchmark, Data(args.data, args.cache), 1, args.part):
            for one in checked(args.bin, args.start, trial, args.cache):
                found += examples(benchmark, one)
    args.out.write_text(written(fit(found, one.features)), encoding="utf-8")


if __name__ == "__main__":
    main()
