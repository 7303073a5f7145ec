#!/usr/bin/env python3
"""Times `corpusd extract` against poppler's `pdftotext` on every PDF under a folder.

Each program is started once for each file, so the start of corpusd's reader process is included.
OCR is off, since pdftotext has none. Files that either program refuses are left out.
"""

import argparse
import resource
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    """Seconds on the clock, and of CPU in the program and its children."""

    wall: float
    cpu: float


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str]) -> Cost | None:
    cpu, start = children_cpu(), time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    return Cost(time.perf_counter() - start, children_cpu() - cpu) if done.returncode == 0 else None


def measure(commands: dict[str, list[str]], rounds: int) -> dict[str, Cost] | None:
    """The best of several rounds. The programs take turns, so that a busy moment hurts both."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            if (cost := run(command)) is None:
                return None
            costs[name].append(cost)
    return {name: Cost(min(c.wall for c in runs), min(c.cpu for c in runs)) for name, runs in costs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of PDF files")
    parser.add_argument("--bin", default="target/release/corpusd", help="the corpusd binary")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each file, of which the best counts")
    args = parser.parse_args()

    results = []
    for file in sorted(args.folder.rglob("*.pdf")):
        commands = {
            "corpusd": [args.bin, "extract", "--set", "limits.ocr_seconds=0", str(file)],
            "pdftotext": ["pdftotext", str(file), "-"],
        }
        if costs := measure(commands, args.rounds):
            results.append(costs)
            print(*(f"{name} {cost.wall * 1000:7.1f} ms" for name, cost in costs.items()), file.name, sep="  ")
    if not results:
        parser.error(f"no PDF under {args.folder} that both programs read")
    print(f"\n{len(results)} files")
    for name in results[0]:
        walls = [costs[name].wall * 1000 for costs in results]
        cpu = sum(costs[name].cpu * 1000 for costs in results)
        print(
            f"{name:10} total {sum(walls):7.0f} ms, CPU {cpu:7.0f} ms, median file {statistics.median(walls):6.1f} ms"
        )


if __name__ == "__main__":
    main()
