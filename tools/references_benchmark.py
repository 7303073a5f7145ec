#!/usr/bin/env python3
"""Measures the leads that shared references give, on the university papers of the `essays` set.

Every paper is checked against all the others, as its own order. Then each list of five works or more is written out
in another style, under new prose and without a tenth of its works, and checked as a new order.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from random import Random
from typing import Any

Row = dict[str, Any]
FEWEST_WORKS = 5
STYLES = (
    "{author}, J. ({year}). {title}. Journal of Studies, 4(2), 11-29.",
    "{author}, Jo. “{title}.” Journal of Studies, vol. 4, no. 2, {year}, pp. 11-29.",
    "{number}. {author} J. {title}. J Stud. {year};4(2):11-29.",
    "[{number}] J. {author}, “{title},” J. Stud., vol. 4, no. 2, pp. 11-29, {year}.",
)


def restyled(works: list[Row], random: Random) -> str:
    kept, style = random.sample(works, len(works) - len(works) // 10), random.choice(STYLES)
    entries = (
        style.format(number=number, author=work["authors"][0], year=work["year"], title=work["title"])
        for number, work in enumerate(kept, 1)
    )
    return "\n\n".join(["This essay is new, and only its reading was borrowed from another.", "References", *entries])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("essays", type=Path, help="essays.jsonl")
    parser.add_argument("--bin", default="target/release/corpusd", help="the corpusd binary")
    parser.add_argument("--every", type=int, default=1, help="check only one paper in so many")
    args = parser.parse_args()
    rows = (json.loads(line) for line in args.essays.read_bytes().splitlines())
    papers, random = [row for row in rows if row["group"] == "university"], Random(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*words: object) -> Row:
            command = [args.bin, *map(str, words), "--json"]
            done = subprocess.run(command, check=True, capture_output=True, env={"CORPUSD_DATA": str(folder / "data")})
            return dict(json.loads(done.stdout))

        def leads(report: Row) -> list[str]:
            return [lead["document"]["metadata"]["orderId"] for lead in report["leads"] if lead["references"]]

        for paper in papers:
            (folder / "archive" / paper["id"]).mkdir(parents=True)
            (folder / "archive" / paper["id"] / "final.txt").write_text(paper["text"], encoding="utf-8")
        run("ingest", folder / "archive")
        honest, planted = [], []
        for paper in papers[:: args.every]:
            file = folder / "archive" / paper["id"] / "final.txt"
            works = run("extract", file)["works"]
            orders = leads(run("check", file, "--order", paper["id"])) if works else []
            honest.append(bool(orders))
            if orders:
                print(f"{paper['id']}: {', '.join(orders)}")
            works = [work for work in works if work["authors"] and work["year"] and work["title"]]
            if len({work["title"] for work in works}) >= FEWEST_WORKS:
                (folder / "planted.txt").write_text(restyled(works, random), encoding="utf-8")
                planted.append(paper["id"] in leads(run("check", folder / "planted.txt")))
        print(f"papers with a lead: {sum(honest)} of {len(honest)}")
        print(f"restyled lists found: {sum(planted)} of {len(planted)}")


if __name__ == "__main__":
    main()
