"""Runs corpusd's commands and its daemon, and watches their time and memory."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc

sys.path.append(str(Path(__file__).resolve().parents[2] / "proto"))
messages, services = grpc.protos_and_services("corpusd/v1/corpus_service.proto")
admin_messages, admin_services = grpc.protos_and_services("corpusd/v1/admin_service.proto")


class Memory:
    """The peak of a process's own memory, in MB. Mapped files belong to the page cache, and are left out."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.peak = 0.0
        threading.Thread(target=self.watch, args=(process,), daemon=True).start()

    def watch(self, process: subprocess.Popen[bytes]) -> None:
        while process.returncode is None:
            try:
                status = Path(f"/proc/{process.pid}/status").read_text()
                self.peak = max(self.peak, int(status.split("RssAnon:")[1].split()[0]) / 1000)
            except (OSError, IndexError):
                return
            time.sleep(0.05)


def command(binary: Path, data: Path, *words: str | Path, output: Path = Path(os.devnull)) -> tuple[float, float]:
    """Runs a command to its end, and returns its seconds and its peak memory."""
    began = time.monotonic()
    with output.open("wb") as results:
        process = subprocess.Popen([binary, *words, "--data", data], stdout=results)
    memory = Memory(process)
    if process.wait() != 0:
        raise SystemExit(f"corpusd {words[0]} failed")
    return time.monotonic() - began, memory.peak


def evict(data: Path) -> None:
    """Drops a data folder from the page cache, as a reboot does."""
    for path in filter(Path.is_file, data.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Daemon:
    def __init__(self, process: subprocess.Popen[bytes], address: str) -> None:
        self.memory = Memory(process)
        channel = self.channel = grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)])
        self.corpus = services.CorpusServiceStub(channel)
        self.admin = admin_services.AdminServiceStub(channel)

    def check(self, text: str) -> Any:
        return self.corpus.CheckSubmission(messages.CheckSubmissionRequest(text=text)).report

    def sources(self, text: str) -> set[str]:
        return {source.document.path for source in self.check(text).sources}

    def add(self, key: str, text: str) -> None:
        self.corpus.AddDocument(messages.AddDocumentRequest(key=key, text=text))

    def index(self) -> Any:
        return self.corpus.GetStatus(messages.GetStatusRequest()).index


@contextmanager
def serving(binary: Path, data: Path) -> Iterator[Daemon]:
    with open(data.with_suffix(".log"), "ab") as log:
        words: list[str | Path] = [binary, "serve", "--listen", "127.0.0.1:0", "--data", data]
        process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=log)
    try:
        line = process.stdout.readline().decode() if process.stdout else ""
        if "://" not in line:
            raise SystemExit(f"the daemon did not start; see {log.name}")
        yield Daemon(process, line.split("://")[1].strip())
    finally:
        process.terminate()
        process.wait()
