#!/usr/bin/env python3
"""Measures corpusd on a grown archive, beside OpenSearch. docs/performance.md has the method."""

import argparse
import json
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import archive
import daemon
import opensearch

WARM_UP = 100  # submissions that are sent first and not measured
CLIENTS = 16

figures: dict[str, float] = {}


def note(name: str, value: float) -> None:
    figures[name] = round(value, 3)
    print(f"{name:52}{figures[name]}", flush=True)


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def queries(name: str, ask: Callable[[str], set[str]], submissions: Sequence[archive.Submission]) -> None:
    times, found = [], []
    for submission in submissions:
        began = time.perf_counter()
        sources = ask(submission.text)
        times.append(1000 * (time.perf_counter() - began))
        found.append(any(Path(path).name == submission.source for path in sources))
    times = sorted(times[WARM_UP:])
    note(f"{name}: median ms", median(times))
    note(f"{name}: p99 ms", times[len(times) * 99 // 100])
    note(f"{name}: planted sentences found", sum(found) / len(found))


def first_answer(binary: Path, data: Path, text: str) -> float:
    began = time.perf_counter()
    with daemon.serving(binary, data) as served:
        served.check(text)
        return 1000 * (time.perf_counter() - began)


def serve(binary: Path, data: Path, submissions: list[archive.Submission]) -> None:
    texts = [submission.text for submission in submissions]
    daemon.evict(data)
    note("start to first answer, nothing cached: ms", first_answer(binary, data, texts[0]))
    with daemon.serving(binary, data) as served:
        queries("check", served.sources, submissions)
        for clients in (1, CLIENTS):
            with ThreadPoolExecutor(clients) as pool:
                note(
                    f"{clients} at once: checks a second",
                    1000 * len(texts) / milliseconds(lambda: list(pool.map(served.check, texts))),
                )
        note(f"{CLIENTS} at once: peak MB", served.memory.peak)
        for pages in (50, 500):
            times = [milliseconds(served.check, text) for text in archive.of_pages(submissions, pages)[:9]]
            note(f"{pages} pages: median ms", median(times))

        def add_and_match(key: str, text: str) -> None:
            served.add(key, text)
            if key not in served.sources(text):
                raise SystemExit("a document that was just added did not match")

        note(
            "add until it matches: slowest of 10, ms",
            max(milliseconds(add_and_match, f"new-{n}", texts[n]) for n in range(10)),
        )
    note("restart to first answer: slowest of 5, ms", max(first_answer(binary, data, text) for text in texts[-5:]))


def find_duplicates(binary: Path, data: Path, size: int) -> None:
    listing = data.with_name("duplicates.jsonl")
    seconds, peak = daemon.command(binary, data, "duplicates", "--json", output=listing)
    note("duplicates: seconds", seconds)
    note("duplicates: peak MB", peak)
    clusters = (json.loads(line)["documents"] for line in listing.read_bytes().splitlines())
    found = {Path(document["path"]).stem for cluster in clusters for document in cluster}
    drafts = list(filter(archive.is_draft, range(size)))
    note("duplicates: near copies planted", len(drafts))
    note("duplicates: near copies found", sum({str(n - 1), str(n)} <= found for n in drafts))


def measure_corpusd(binary: Path, work: Path, size: int, submissions: list[archive.Submission], rebuild: bool) -> None:
    data = work / "corpusd"
    shutil.rmtree(data, ignore_errors=True)
    daemon.command(binary, data, "ingest", work / "archive" / "first")
    with daemon.serving(binary, data) as served:
        queries("check, first part only", served.sources, submissions)
    shutil.rmtree(data)

    seconds, peak = daemon.command(binary, data, "ingest", work / "archive")
    note("ingest: seconds", seconds)
    note("ingest: peak MB", peak)
    raw, stored = (
        sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) for folder in (work / "archive", data)
    )
    note("raw text: MB", raw / 1e6)
    note("store and index: times the raw text", stored / raw)
    serve(binary, data, submissions)
    find_duplicates(binary, data, size)
    if rebuild:
        note("rebuild: seconds", daemon.command(binary, data, "reindex")[0])


def measure_opensearch(prefix: Path, work: Path, submissions: list[archive.Submission]) -> None:
    files = sorted((work / "archive").rglob("*.txt"))
    with opensearch.running(prefix, work / "opensearch") as peer:
        peer.ingest(sorted((work / "archive" / "first").rglob("*.txt")), work)  # also warms the JVM
        queries("OpenSearch, first part only", peer.candidates, submissions[: 2 * WARM_UP])
        note("OpenSearch ingest: seconds", peer.ingest(files, work))
        queries("OpenSearch candidates", peer.candidates, submissions[: 2 * WARM_UP])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prose", type=Path, help="a folder of books, or of essays, as .txt files")
    parser.add_argument("work", type=Path, help="a scratch folder; the grown archive is kept there for later runs")
    parser.add_argument("--documents", type=int, default=200_000)
    parser.add_argument("--essays", action="store_true", help="take the files as the archive, and grow nothing")
    parser.add_argument("--bin", type=Path, default=Path("target/release/corpusd"))
    parser.add_argument("--opensearch", type=Path, metavar="PREFIX", help="a conda environment with OpenSearch")
    parser.add_argument(
        "--no-rebuild", action="store_true", help="leave out the rebuild, which doubles the index on disk"
    )
    args = parser.parse_args()
    work = args.work.resolve() / ("essays" if args.essays else str(args.documents))
    if not (work / "submissions.json").exists():
        archive.copy(args.prose, work) if args.essays else archive.grow(args.prose, work, args.documents)
    submissions, size = archive.submissions(work), sum(1 for _ in (work / "archive").rglob("*.txt"))
    measure_corpusd(args.bin, work, size, submissions, not args.no_rebuild)
    if args.opensearch:
        measure_opensearch(args.opensearch.resolve(), work, submissions)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
