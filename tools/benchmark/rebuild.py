#!/usr/bin/env python3
"""Rebuilds the index under steady checks and adds, and compares the answers and their latency with idle."""

import argparse
import itertools
import tempfile
import threading
import time
from pathlib import Path

import daemon
import grpc

ADD_EVERY = 0.5  # seconds


def p95(times: list[float]) -> float:
    return sorted(times)[len(times) * 95 // 100]


def measure(served: daemon.Daemon, texts: list[str]) -> bool:
    def timed(text: str, times: list[float]) -> set[str]:
        began = time.perf_counter()
        sources = served.sources(text)
        times.append(1000 * (time.perf_counter() - began))
        return sources

    idle: list[float] = []
    expected = [timed(text, idle) for text in texts]
    generation = served.admin.StartReindex(daemon.admin_messages.StartReindexRequest()).generation
    began, done = time.monotonic(), threading.Event()
    added: dict[str, str] = {}
    failures: list[Exception] = []

    def add_until_swapped() -> None:
        try:
            for number in itertools.count():
                key, text = f"added-{number}", " ".join(f"w{number}x{word}" for word in range(1500))
                served.add(key, text)
                added[key] = text
                if served.index().generation == generation:
                    break
                time.sleep(ADD_EVERY)
        except grpc.RpcError as failure:
            failures.append(failure)
        finally:
            done.set()

    threading.Thread(target=add_until_swapped).start()
    busy: list[float] = []
    lost = 0
    for text, sources in itertools.takewhile(lambda _: not done.is_set(), itertools.cycle(zip(texts, expected))):
        lost += len(sources - timed(text, busy))
    seconds = time.monotonic() - began
    lost += sum(len(sources - served.sources(text)) for text, sources in zip(texts, expected))
    lost += sum(key not in served.sources(text) for key, text in added.items())
    print(f"rebuild: {seconds:.1f} s, with {len(busy)} checks and {len(added)} adds")
    print(f"p95: {p95(idle):.1f} ms idle, {p95(busy):.1f} ms during the rebuild")
    print(f"sources lost: {lost} of {sum(map(len, expected))}; failed calls: {failures}")
    return not lost and not failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("submissions", type=Path, help="a folder of .txt files")
    parser.add_argument("--bin", type=Path, default=Path("target/release/corpusd"))
    args = parser.parse_args()
    texts = [file.read_text(encoding="utf-8") for file in sorted(args.submissions.glob("*.txt"))]
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "data"
        daemon.command(args.bin, data, "ingest", args.archive)
        with daemon.serving(args.bin, data) as served:
            raise SystemExit(0 if measure(served, texts) else 1)


if __name__ == "__main__":
    main()
