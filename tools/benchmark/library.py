#!/usr/bin/env python3
"""Measures a grown library beside a grown archive. docs/libraries.md has the method."""

import argparse
import bz2
import json
import shutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from html import escape
from itertools import chain, islice
from pathlib import Path
from statistics import median

import archive
import daemon
from planted import compare_quality, papers_and_essays
from run import figures, note

sys.path.append(str(Path(__file__).resolve().parents[1] / "eval"))
from data_folder import Data
from reports import Binary
from trials import Trial

ARTICLE_WORDS = 700
PAGES_A_STREAM = 100  # as in Wikipedia's own dumps
NAME = "grown"


def articles(work: Path) -> Iterator[tuple[str, str]]:
    """Titles and texts: the halves of the archive's first documents, named after them, and then a Markov chain."""
    files = sorted((work / "archive" / "first").rglob("*.txt"))
    texts = [file.read_text(encoding="utf-8") for file in files]
    for file, text in zip(files, texts, strict=True):
        middle = max(text.find(archive.BREAK, len(text) // 2), 0)
        yield from ((file.name, half) for half in (text[:middle], text[middle:]) if half)
    yield from ((f"Grown {number}", text) for number, text in enumerate(archive.markov(texts, 2, ARTICLE_WORDS)))


def write_dump(work: Path, size: int, dump: Path) -> None:
    def page(title: str, text: str) -> str:
        return f"<page><title>{title}</title><ns>0</ns><revision><text>{escape(text, False)}</text></revision></page>\n"

    pages = (page(*article) for article in islice(articles(work), size))
    streams = chain(["<mediawiki>\n"], iter(lambda: "".join(islice(pages, PAGES_A_STREAM)), ""), ["</mediawiki>\n"])
    unfinished = dump.with_suffix(".unfinished")
    with unfinished.open("wb") as file, ThreadPoolExecutor() as pool:
        while some := [stream.encode() for stream in islice(streams, 32)]:
            file.writelines(pool.map(bz2.compress, some))
    unfinished.rename(dump)


def write_lines(trial: Trial, lines: Path) -> None:
    """A trial's archive as JSON Lines. Each path stands as the address, by which a finding is told to be true."""
    assert trial.archive
    rows = ((str(file.relative_to(trial.archive)), file.read_bytes()) for file in sorted(trial.archive.rglob("*.txt")))
    lines.write_text("".join(json.dumps({"url": path, "text": text.decode()}) + "\n" for path, text in rows))


def time_checks(binary: Path, data: Path, submissions: list[archive.Submission]) -> None:
    """Each text is checked with and without the library in turn, so that a busy machine slows both alike.

    The first quarter warms the caches, and is not measured.
    """
    without, found = {"without_libraries": [NAME]}, 0
    times: dict[str, list[float]] = {"with": [], "without": []}
    with daemon.serving(binary, data) as served:
        for number, submission in enumerate(submissions):
            for side in sorted(times, reverse=number % 2 == 0):
                options = without if side == "without" else None
                began = time.perf_counter()
                request = daemon.messages.CheckSubmissionRequest(text=submission.text, options=options)
                report = served.corpus.CheckSubmission(request).report
                times[side].append(1000 * (time.perf_counter() - began))
                found += any(source.document.title == submission.source for source in report.sources)
        note("daemon: peak MB", served.memory.peak)
    medians = {side: median(own[len(own) // 4 :]) for side, own in times.items()}
    for side, value in medians.items():
        note(f"check {side} the library: median ms", value)
    note("check: times as long with it", medians["with"] / medians["without"])
    note("planted sentences found in the library", found / len(submissions))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets, as docs/evaluation.md lays it out")
    parser.add_argument("work", type=Path, help="a scratch folder; what is grown is kept there for later runs")
    parser.add_argument("--articles", type=int, default=2_000_000)
    parser.add_argument("--documents", type=int, default=200_000)
    parser.add_argument("--checks", type=int, default=archive.SUBMISSIONS, help="how many checks are timed")
    parser.add_argument("--cases", type=int, help="the most cases of each evaluation set; 0 leaves quality out")
    parser.add_argument("--bin", type=Path, default=Path("target/release/corpusd"))
    parser.add_argument("--cache", type=Path, default=Path("target/eval"), help="the evaluation's cache")
    parser.add_argument("--reuse", action="store_true", help="check against what the last run built")
    args = parser.parse_args()
    sets, work = Data(args.data, args.cache), args.work.resolve() / str(args.documents)
    dump, lines, data = work / f"{args.articles}.xml.bz2", work / "papers.jsonl", work / "with-library"
    if not (work / "submissions.json").exists():
        archive.grow(sets.path("prose"), work, args.documents)
    if not dump.exists():
        write_dump(work, args.articles, dump)
    papers, essays = papers_and_essays(sets, args.cases)
    write_lines(papers, lines)

    if not args.reuse:
        shutil.rmtree(data, ignore_errors=True)
        daemon.command(args.bin, data, "ingest", work / "archive")
        result = work / "library.json"
        seconds, peak = daemon.command(args.bin, data, "library", "add", NAME, dump, lines, "--json", output=result)
        built = json.loads(result.read_bytes())
        note("build: seconds", seconds)
        note("build: million words a second", int(built["words"]) / seconds / 1e6)
        note("build: peak MB", peak)
        note("library: million words", int(built["words"]) / 1e6)
        note("library: times its text on disk", int(built["diskBytes"]) / int(built["textBytes"]))
    time_checks(args.bin, data, archive.submissions(work)[: args.checks])

    # The sources of `papers` are in the library alone. The archive of `essays` has the library beside it.
    if args.cases != 0:
        binary, beside = Binary(args.bin, args.cache), work / "essays"
        compare_quality("papers", papers, binary, data)
        shutil.rmtree(beside, ignore_errors=True)
        daemon.command(args.bin, beside, "ingest", str(essays.archive))
        (beside / "libraries").symlink_to(data / "libraries")
        compare_quality("essays", essays, binary, beside)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
