"""Finds the public sets in a data folder, and keeps what is made from them in a cache."""

import csv
import fcntl
import json
import shutil
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from trials import digest_of

Row = dict[str, Any]


class MissingSet(Exception):
    pass


class Data:
    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder, self.cache = folder.resolve(), cache.resolve()

    def given(self, name: str) -> Path:
        """The set as the data folder holds it: a file, a folder, or that folder's contents in NAME.tar.xz."""
        for path in (self.folder / name, self.folder / f"{name}.tar.xz"):
            if path.exists():
                return path
        raise MissingSet(f"{self.folder} holds neither {name} nor {name}.tar.xz; see docs/evaluation.md")

    def stamp(self, name: str) -> str:
        """Changes when a file of the set does."""
        path = self.given(name)
        stats = ((file, file.stat()) for file in [path, *sorted(path.rglob("*"))])
        return digest_of([(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in stats])

    def path(self, name: str) -> Path:
        """The set, unpacked."""
        given = self.given(name)
        if given.name == name:
            return given
        unpacked = self.cache / "sets" / f"{name}-{self.stamp(name)}"
        with locked(unpacked):
            if not unpacked.exists():
                unfinished = unpacked.with_suffix(".unfinished")
                shutil.rmtree(unfinished, ignore_errors=True)
                with tarfile.open(given) as packed:
                    packed.extractall(unfinished, filter="data")
                unfinished.rename(unpacked)
        return unpacked


@contextmanager
def locked(entry: Path) -> Iterator[None]:
    """Lets one run at a time make this entry of the cache."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    with entry.with_name(f"{entry.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def replace_file(file: Path, content: bytes) -> None:
    """A run that is stopped leaves the old content or the new."""
    unfinished = file.with_name(f"{file.name}.unfinished")
    unfinished.write_bytes(content)
    unfinished.rename(file)


def json_lines(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def table(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t" if file.suffix == ".tsv" else ","))
