#!/usr/bin/env python3
"""Kills corpusd with SIGKILL at random points, and checks that nothing acknowledged is lost.

    python3 tools/crash_test.py target/release/corpusd              # 200 rounds
    python3 tools/crash_test.py target/release/corpusd --rounds 12  # the short run

A round works through a daemon or on the data folder directly, and ends with a kill in the middle of
an ingest, an add, a delete, a rebuild, or a swap back to the previous index. Then every acknowledged
write must be there, nothing deleted may be back, and `verify` must be clean. All the while a client
asks the daemon about one text, whose file changes with every ingest, and must never hear "no matches".
Now and then the corpus is restored from a backup, or an older index is put beside its store. With --fill, some
operations also run while the disk is full. The seed fixes the operations; where each kill lands still depends on
the machine.
"""

import argparse
import collections
import contextlib
import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GLUE = ["the", "of", "and", "with", "in", "for", "to", "that", "from", "was"]
SYLLABLES = [onset + vowel for onset in "bcdfghlmnprstvw" for vowel in "aeiou"]
# Above this many documents, old orders are deleted, which keeps late rounds as short as early ones.
MOST_DOCUMENTS = 3000
PATIENCE_SECONDS = 300
LARGEST_FILLED_BYTES = 1 << 30


class Violation(Exception):
    """corpusd broke a promise."""


@dataclass
class Operation:
    """A command, and what must hold once it has been acknowledged."""

    kind: str
    arguments: list[str]
    acknowledge: Callable[[], None] = lambda: None


class CrashTest:
    def __init__(self, binary: Path, folder: Path, seed: int, fill: bool) -> None:
        self.binary, self.folder, self.random, self.fill = binary, folder, random.Random(seed), fill
        self.on_full_disk: collections.Counter[str] = collections.Counter()
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("CORPUSD_")}
        # By order id, then by path: the acknowledged texts.
        self.kept: dict[str, dict[str, str]] = {}
        # The same for files that were written, and that no acknowledged ingest has covered yet.
        self.written: dict[str, dict[str, str]] = {}
        self.deleted: dict[str, dict[str, str]] = {}
        # Orders whose delete was not acknowledged: they must be there whole, or gone whole.
        self.doubtful: dict[str, dict[str, str]] = {}
        self.orders = 0
        self.seconds: dict[tuple[str, bool], float] = {}
        self.kills: collections.Counter[str] = collections.Counter()
        self.acknowledged = 0
        self.anchor = self.text()
        self.answers: collections.Counter[str] = collections.Counter()

    def ask(self, url: str) -> None:
        """Checks the text that is never deleted, again and again, until the daemon is gone."""
        body, headers = json.dumps({"text": self.anchor}).encode(), {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{url}/corpusd.v1.CorpusService/CheckSubmission", body, headers)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while True:
            try:
                self.answers[json.load(opener.open(request))["report"]["outcome"]] += 1
            except urllib.error.HTTPError:
                self.answers["refused"] += 1
            except (OSError, http.client.HTTPException):
                return
            time.sleep(0.01)

    def start(self, arguments: list[str]) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.binary, *arguments],
            cwd=self.folder,
            env=self.environment,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if arguments[0] == "serve" else subprocess.PIPE,
        )

    def run(self, *arguments: str) -> list[Any]:
        process = self.start([*arguments, "--json"])
        output, errors = process.communicate(timeout=PATIENCE_SECONDS)
        if process.returncode != 0:
            raise Violation(f"`{' '.join(arguments)}` failed: {output} {errors}")
        return [json.loads(line) for line in output.splitlines()]

    def text(self) -> str:
        def word(place: int) -> str:
            return self.random.choice(GLUE) if place % 2 else "".join(self.random.choices(SYLLABLES, k=4))

        return " ".join(" ".join(map(word, range(15))).capitalize() + "." for _ in range(self.random.randint(4, 30)))

    def new_order(self) -> str:
        self.orders += 1
        return f"order{self.orders}"

    def ingest(self) -> Operation:
        order = self.new_order()
        (self.folder / "archive" / order).mkdir(parents=True)
        self.written[order] = {f"{order}/{n}.txt": self.text() for n in range(self.random.choice([2, 20, 250]))}
        for path, text in self.written[order].items():
            (self.folder / "archive" / path).write_text(text)
        (self.folder / "archive" / "anchor.txt").write_text(f"{self.anchor} Version {self.orders}.")

        def acknowledge() -> None:
            self.kept.update(self.written)
            self.written.clear()

        return Operation("ingest", ["ingest", "archive"], acknowledge)

    def add(self) -> Operation:
        order, text = self.new_order(), self.text()
        name = f"{order}.txt"
        (self.folder / name).write_text(text)
        return Operation(
            "add", ["check", name, "--add", "--order", order], lambda: self.kept.update({order: {name: text}})
        )

    def delete(self) -> Operation:
        if not self.kept:
            return self.add()
        crowded = sum(map(len, self.kept.values())) > MOST_DOCUMENTS
        order = max(self.kept, key=lambda o: len(self.kept[o])) if crowded else self.random.choice(list(self.kept))
        self.doubtful[order] = self.kept.pop(order)
        return Operation(
            "delete", ["delete", "--order", order], lambda: self.deleted.update({order: self.doubtful.pop(order)})
        )

    def rebuild(self) -> Operation:
        return Operation("rebuild", ["reindex"])

    def swap(self) -> Operation:
        self.run("reindex")
        return Operation("swap", ["reindex", "--rollback"])

    def finish(self, operation: Operation, served: bool) -> None:
        began = time.monotonic()
        self.run(*operation.arguments)
        self.seconds[operation.kind, served] = time.monotonic() - began
        operation.acknowledge()
        self.acknowledged += 1

    def starve(self, operation: Operation) -> None:
        """Runs an operation with little or no room. It may fail, and must not be acknowledged unless it is kept."""
        ballast, room = self.folder / "ballast", self.random.choice([0, 40_000, 400_000, 4_000_000])
        with ballast.open("wb") as file, contextlib.suppress(OSError):
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self.folder).free - room)
        client = self.start([*operation.arguments, "--json"])
        client.communicate(timeout=PATIENCE_SECONDS)
        ballast.unlink()
        if client.returncode < 0 or client.returncode == 101:
            raise Violation(f"{operation.kind} crashed on a full disk, with {client.returncode}")
        if client.returncode == 0:
            operation.acknowledge()
        self.on_full_disk["done" if client.returncode == 0 else "refused"] += 1

    def round(self, number: int) -> None:
        makers = [self.ingest, self.add, self.delete, self.rebuild, self.swap]
        target = makers[number % len(makers)]
        daemon = self.start(["serve", "--listen", "127.0.0.1:0"]) if self.random.random() < 0.6 else None
        served = daemon is not None
        try:
            if daemon and daemon.stdout:
                if not (listening := daemon.stdout.readline().split()):
                    raise Violation("the daemon did not start")
                threading.Thread(target=self.ask, args=(listening[-1],), daemon=True).start()
            if served and self.random.random() < 0.4:
                self.run("reindex", "--no-wait")
            if self.fill and self.random.random() < 0.3:
                self.starve(self.random.choice(makers[:4])())
            for maker in self.random.choices(makers[:3], k=self.random.randint(1, 2)):
                self.finish(maker(), served)
            operation = target()
            if (operation.kind, served) not in self.seconds:
                self.finish(operation, served)
                operation = target()
            self.interrupt(operation, daemon)
        finally:
            if daemon:
                daemon.kill()
                daemon.communicate()
        self.examine()
        self.disturb(number)

    def disturb(self, number: int) -> None:
        data, saved = self.folder / "corpusd-data", self.folder / "saved"
        if number % 10 == 2:
            shutil.copytree(data / "index", saved)
        elif number % 10 == 4:
            shutil.rmtree(data / "index")
            saved.rename(data / "index")
            self.examine()
        elif number % 10 == 7:
            self.run("backup", str(saved))
            shutil.rmtree(data)
            self.start(["restore", str(saved)]).communicate()
            saved.unlink()

    def interrupt(self, operation: Operation, daemon: subprocess.Popen[str] | None) -> None:
        """Kills the writer at a random point of the time that such an operation took last."""
        usual = self.seconds.get((operation.kind, daemon is not None), 0.1)
        client = self.start([*operation.arguments, "--json"])
        time.sleep(usual * self.random.uniform(0.1, 1.0))
        # The client goes first, or it could open the data folder itself and finish the operation.
        client.kill()
        (daemon or client).kill()
        client.communicate()
        if client.returncode == 0:
            operation.acknowledge()
            self.acknowledged += 1
        self.kills[f"{'just after' if client.returncode == 0 else 'during'} {operation.kind}"] += 1

    def examine(self) -> None:
        if self.answers["OUTCOME_NO_MATCHES"]:
            raise Violation("a stored text was called clean")
        self.run("verify")
        held: dict[str, list[str]] = collections.defaultdict(list)
        for document in self.run("list"):
            held[document["metadata"]["orderId"]].append(document["path"])
        for order, texts in self.doubtful.items():
            (self.kept if order in held else self.deleted)[order] = texts
        self.doubtful.clear()
        for order, texts in self.kept.items():
            if sorted(held[order]) != sorted(texts):
                raise Violation(f"{order} has {len(held[order])} documents of its {len(texts)}")
        if returned := [order for order in self.deleted if order in held]:
            raise Violation(f"deleted orders are back: {returned}")
        self.probe()

    def probe(self) -> None:
        """Checks texts of the newest and of some other orders: the kept must match, and the deleted must not."""
        probes: list[tuple[str, list[str]]] = []
        for orders in (self.kept, self.deleted):
            names = list(orders)
            for order in names[-3:] + self.random.sample(names, min(3, len(names))):
                path, text = self.random.choice(list(orders[order].items()))
                name = f"probe{len(probes)}.txt"
                (self.folder / name).write_text(text)
                probes.append((name, [path] if orders is self.kept else []))
        reports = self.run("check", *(name for name, _ in probes)) if probes else []
        for (name, expected), report in zip(probes, reports, strict=True):
            found = [source["document"]["path"] for source in report["sources"]]
            if found != expected:
                raise Violation(f"{name} matches {found}, and should match {expected}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fill", type=Path, metavar="FOLDER", help="work on this small file system, and fill it")
    options = parser.parse_args()
    if options.fill and shutil.disk_usage(options.fill).total > LARGEST_FILLED_BYTES:
        parser.error("--fill needs a file system of its own, of at most 1 GiB, such as a tmpfs")
    folder = Path(tempfile.mkdtemp(prefix="corpusd-crash-", dir=options.fill))
    test = CrashTest(options.binary.resolve(), folder, options.seed, fill=bool(options.fill))
    test.finish(test.ingest(), served=False)
    for number in range(options.rounds):
        try:
            test.round(number)
        except Violation as violation:
            print(f"round {number + 1}, seed {options.seed}: {violation}\nthe data is in {folder}", file=sys.stderr)
            return 1
    shutil.rmtree(folder)
    kills = ", ".join(f"{count} {when}" for when, count in sorted(test.kills.items()))
    print(
        f"{options.rounds} rounds and {test.acknowledged} acknowledged operations, with nothing lost. Kills: {kills}."
    )
    print(f"The client that kept asking heard: {dict(test.answers)}. On a full disk: {dict(test.on_full_disk)}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
