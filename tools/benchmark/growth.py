#!/usr/bin/env python3
"""Measures how CPU time and peak memory grow when an input is ten times as large.

ESSAYS is a folder of .txt essays, of which at least 1,200 share a subject; SUBJECT is a word that marks those.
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
CPU_CAP_SECONDS = 120

job_messages, job_services = grpc.protos_and_services("corpusd/v1/job_service.proto")


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))


class Growth:
    def __init__(self, binary: Path, work: Path, essays: list[str]) -> None:
        self.binary, self.work, self.essays, self.random = binary, work, essays, random.Random(1)

    def files(self, name: str, texts: list[str]) -> list[Path]:
        shutil.rmtree(self.work / name, ignore_errors=True)
        paths = [self.work / name / str(number) / "final.txt" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.parent.mkdir(parents=True)
            path.write_text(text, encoding="utf-8")
        return paths

    def archive(self, texts: list[str]) -> None:
        self.files("archive", texts)
        shutil.rmtree(self.work / "data", ignore_errors=True)
        daemon.command(self.binary, self.work / "data", "ingest", self.work / "archive")

    def check(self, texts: list[str], *flags: str) -> tuple[float, float]:
        """CPU seconds and peak MB of one command."""
        words = [str(self.binary), "check", "--json", "--data", str(self.work / "data"), *flags]
        files = map(str, self.files("submissions", texts))
        process = subprocess.Popen([*words, *files], stdout=subprocess.DEVNULL, preexec_fn=capped)  # noqa: PLW1509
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
    parser.add_argument("--bin", type=Path, default=Path("target/release/corpusd"))
    args = parser.parse_args()
    essays = [path.read_text(encoding="utf-8") for path in sorted(args.essays.rglob("*.txt"))]
    essays = [essay for essay in essays if 300 <= len(essay.split()) <= 1500]
    if len(essays) < 5100:
        sys.exit(f"{args.essays} holds {len(essays)} essays of 300 to 1,500 words, and 5,100 are needed")
    random.Random(1).shuffle(essays)
    with tempfile.TemporaryDirectory() as work:
        growth = Growth(args.bin.resolve(), Path(work), essays)
        growth.archive(essays[:5000])
        show("a batch of near copies", growth.near_copies, 30, 300, 1000)
        show("one essay repeated, words", growth.repeated, 20_000, 200_000)
        show("different essays, words", growth.different, 20_000, 200_000)
        show("holders of a paragraph", growth.holders, 500, 5000)
        show("essays on the subject", partial(growth.subject, args.subject), 120, 1200)
        growth.queue()


if __name__ == "__main__":
    main()
