#!/usr/bin/env python3
"""Measures how CPU time and peak memory grow with an input.

ESSAYS is a folder of .txt essays, of which at least 1,200 share a subject; SUBJECT is a word that marks those.
BOOKS is a folder of .txt books, with 5 million words or more.
"""

import argparse
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import daemon
import grpc

MEMORY_CAP_BYTES = 4 << 30
CPU_CAP_SECONDS = 300
PAGE_WORDS = 300

job_messages, job_services = grpc.protos_and_services("corpusd/v1/job_service.proto")


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))


class Growth:
    def __init__(self, binary: Path, work: Path, essays: list[str], books: list[str]) -> None:
        self.binary, self.work, self.essays, self.books = binary, work, essays, books
        self.random = random.Random(1)

    def files(self, name: str, texts: list[str], one_order: bool = False) -> list[Path]:
        shutil.rmtree(self.work / name, ignore_errors=True)
        paths = [self.work / name / (f"1/draft {n}.txt" if one_order else f"{n}/final.txt") for n in range(len(texts))]
        for day, (path, text) in enumerate(zip(paths, texts, strict=True)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            os.utime(path, (day * 86_400,) * 2)
        return paths

    def archive(self, texts: list[str], one_order: bool = False) -> None:
        self.files("archive", texts, one_order)
        shutil.rmtree(self.work / "data", ignore_errors=True)
        daemon.command(self.binary, self.work / "data", "ingest", self.work / "archive", "--author", "w1")

    def check(self, texts: list[str], *flags: str) -> tuple[float, float]:
        return self.cost("check", "--json", *flags, *self.files("submissions", texts))

    def cost(self, *words: str | Path) -> tuple[float, float]:
        """CPU seconds and peak MB of one command."""
        command = [self.binary, *words, "--data", self.work / "data"]
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, stdout=quiet, stderr=quiet, preexec_fn=capped)  # noqa: PLW1509
        memory = daemon.Memory(process)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = status
        return (used.ru_utime + used.ru_stime if status == 0 else float("inf")), memory.peak

    def edited(self, text: str) -> str:
        words = text.split(" ")
        for _ in range(3):
            words[self.random.randrange(len(words))] = self.random.choice(words)
        return " ".join(words)

    def long(self, parts: list[str], words: int) -> str:
        return " ".join("\n\n".join(parts).split(" ")[:words])

    def near_copies(self, size: int) -> tuple[float, float]:
        return self.check([self.edited(self.essays[-1]) for _ in range(size)], "--each-other")

    def repeated(self, words: int) -> tuple[float, float]:
        return self.check([self.long([self.essays[0]] * (words // 100), words)])

    def different(self, words: int) -> tuple[float, float]:
        return self.check([self.long(self.essays, words)])

    def holders(self, size: int) -> tuple[float, float]:
        paragraph = self.long(self.essays[-1:], 150)
        self.archive([f"{essay}\n\n{paragraph}" for essay in self.essays[:size]])
        return self.check([f"{essay}\n\n{paragraph}" for essay in self.essays[-6:-1]])

    def subject(self, word: str, size: int) -> tuple[float, float]:
        on_it, others = ([essay for essay in self.essays if (word in essay) == wanted] for wanted in (True, False))
        self.archive(on_it[20 : 20 + size] + others[:2000])
        return self.check(on_it[:20])

    def beside(self, books: int, reading_words: int = 0) -> tuple[float, float]:
        """100 essays against 3,000, beside books that have nothing to do with them."""
        reading = [self.long(self.books[::-1], reading_words)] if reading_words else []
        self.archive(self.essays[:3000] + self.books[:books] + reading)
        return self.check(self.essays[-100:])

    def long_drafts(self, size: int) -> tuple[float, float]:
        thesis = self.long(self.books, 300 * PAGE_WORDS)
        self.archive([self.edited(thesis) for _ in range(size)], one_order=True)
        sentence = " ".join(thesis.split(" ")[40_000:40_020])
        return self.check([f"{self.essays[-1]}\n\n{sentence}"])

    def past_work(self, command: str, drafts: bool, size: int) -> tuple[float, float]:
        paper = self.long(self.books[1:], 10 * PAGE_WORDS)
        self.archive([self.edited(paper) for _ in range(size)] if drafts else self.essays[:size], one_order=drafts)
        (self.work / "audit.csv").unlink(missing_ok=True)
        return self.cost(command, *([self.work / "audit.csv"] if command == "audit" else []))

    def queue(self) -> None:
        (self.work / "data" / "corpusd.toml").write_text("jobs.workers = 0")
        lists: list[dict[str, object]] = [{}, {"order_by": "similarity desc"}, {"awaiting_verdict": True}]
        lists += [{"verdict": 3}, {"warned": True}]
        lists += [{"order_id": "7"}, {"author_id": "7"}, {"states": [1]}, {"order_by": "create_time"}, {"query": "zz"}]
        with daemon.serving(self.binary, self.work / "data") as served:
            jobs, queued = job_services.JobServiceStub(served.channel), 0
            for size in (1000, 8550):
                times = []
                while (queued := queued + 1) <= size:
                    check = {"text": f"{queued} {self.essays[0]}", "order_id": str(queued), "author_id": str(queued)}
                    times.append(milliseconds(partial(jobs.SubmitJob, job_messages.SubmitJobRequest(check=check))))
                print(f"{size} queued: SubmitJob {median(times[-200:]):.2f} ms")
                # A job in the middle of the queue is the slowest to find the place of.
                middle: dict[str, object] = {"order_id": str(size // 2)}
                for asked in [*lists, middle]:
                    page = partial(jobs.ListJobs, job_messages.ListJobsRequest(**asked))
                    print(f"{size} queued: ListJobs {asked} {median(milliseconds(page) for _ in range(31)):.2f} ms")


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def show(name: str, measure: Callable[[int], tuple[float, float]], *sizes: int) -> None:
    figures = [measure(size) for size in sizes]
    each = [f"{size:,}: {seconds:.2f} s, {peak:.0f} MB" for size, (seconds, peak) in zip(sizes, figures, strict=True)]
    print(f"{name:28}{figures[1][0] / figures[0][0]:5.1f} times   {'; '.join(each)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("essays", type=Path)
    parser.add_argument("subject")
    parser.add_argument("books", type=Path)
    parser.add_argument("--bin", type=Path, default=Path("target/release/corpusd"))
    parser.add_argument("--only", default="", metavar="TEXT", help="only the rows whose name holds this")
    args = parser.parse_args()
    essays, books = (
        [path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.txt"))]
        for folder in (args.essays, args.books)
    )
    essays = [essay for essay in essays if 300 <= len(essay.split()) <= 1500]
    if len(essays) < 5100:
        sys.exit(f"{args.essays} holds {len(essays)} essays of 300 to 1,500 words, and 5,100 are needed")
    random.Random(1).shuffle(essays)
    with tempfile.TemporaryDirectory() as work:
        growth = Growth(args.bin.resolve(), Path(work), essays, books)
        growth.archive(essays[:5000])
        rows: list[tuple[str, Callable[[int], tuple[float, float]], list[int]]] = [
            ("a batch of near copies", growth.near_copies, [30, 300, 1000]),
            ("one essay repeated, words", growth.repeated, [20_000, 200_000]),
            ("different essays, words", growth.different, [20_000, 200_000]),
            ("holders of a paragraph", growth.holders, [500, 5000]),
            ("essays on the subject", partial(growth.subject, args.subject), [120, 1200]),
            ("beside books", growth.beside, [0, 30]),
            ("beside a reading, words", partial(growth.beside, 0), [0, 2_200_000]),
            ("drafts of 300 pages", growth.long_drafts, [20, 200]),
        ]
        for command in ("writers", "audit"):
            rows.append((f"{command}, an order's drafts", partial(growth.past_work, command, True), [10, 100]))
            rows.append((f"{command}, essays", partial(growth.past_work, command, False), [300, 3000]))
        for name, measure, sizes in rows:
            if args.only in name:
                show(name, measure, *sizes)
        if args.only in "queue":
            growth.queue()


if __name__ == "__main__":
    main()
