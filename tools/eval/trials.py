"""The shape of every benchmark of the matcher: trials, their cases, and the truth about each case."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from spans import Span

HONEST = "honest"
PARTS = ("tune", "report")


@dataclass(frozen=True)
class Reuse:
    """Text that was taken. A span of None is the whole text."""

    span: Span | None
    sources: dict[str, Span | None]  # every document that is a right answer, by its path


@dataclass(frozen=True)
class Case:
    """A submission, and what is true of it."""

    name: str  # unique within its trial
    kind: str  # HONEST, or how the text was taken
    subject: str  # the prompt, story or article. Cases on one subject are in one part
    reuses: list[Reuse] = field(default_factory=list)
    group: str = ""  # the set that it is drawn from
    shared: list[Span] = field(default_factory=list)  # runs of 8 words that a document other than its sources holds
    suspect: bool = False  # it is taken as honest, but shares 12 words in a row with the archive
    length: int = 0
    file: Path = Path()
    against: Path | None = None  # the other file of a pair, which is also the path of its only possible source

    @property
    def whole(self) -> Span:
        return Span(0, self.length)

    @property
    def part(self) -> str:
        return PARTS[zlib.crc32(self.subject.encode()) % 2]

    @property
    def sources(self) -> set[str]:
        return {path for reuse in self.reuses for path in reuse.sources}


@dataclass(frozen=True)
class Trial:
    """Cases that are checked against one archive, or else compared in pairs."""

    name: str
    archive: Path | None  # a source's path is relative to it
    cases: list[Case]
    digest: str  # of all the texts, so that stored reports outlive a change to the truth or to the figures

    def only(self, part: str | None) -> "Trial":
        return replace(self, cases=[case for case in self.cases if part in (None, case.part)])

    def matching(self, text: str) -> "Trial":
        def described(case: Case) -> str:
            return f"{self.name}/{case.name} {case.kind} {case.group} {case.subject}"

        return replace(self, cases=[case for case in self.cases if text in described(case)])


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def archive_trial(name: str, archive: Mapping[str, str], submitted: Sequence[tuple[Case, str]], home: Path) -> Trial:
    """Writes the archive's texts and each case's text below `home`, unless they are there."""
    files = {f"archive/{path}": text for path, text in archive.items()}
    files |= {f"submissions/{case.name}.txt": text for case, text in submitted}
    digest = digest_of(files)
    folder = home / f"{name}-{digest}"
    if not folder.exists():
        unfinished = home / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        for path, text in files.items():
            (unfinished / path).parent.mkdir(parents=True, exist_ok=True)
            (unfinished / path).write_bytes(text.encode())
        unfinished.rename(folder)
    cases = [replace(case, file=folder / f"submissions/{case.name}.txt", length=len(text)) for case, text in submitted]
    return Trial(name, folder / "archive", cases, digest)


def pair_trial(name: str, cases: Sequence[Case]) -> Trial:
    """A trial of cases that name their two files."""
    contents = {file: file.read_bytes() for case in cases for file in (case.file, case.against) if file}
    digest = digest_of([(file.name, zlib.crc32(content)) for file, content in contents.items()])
    sized = [replace(case, length=len(contents[case.file].decode("utf-8-sig", "replace"))) for case in cases]
    return Trial(name, None, sized, digest)


def to_json(trials: Sequence[Trial]) -> str:
    return json.dumps(list(map(asdict, trials)), default=str)


def from_json(text: str) -> list[Trial]:
    def reuse(row: dict[str, Any]) -> Reuse:
        return Reuse(
            row["span"] and Span(*row["span"]), {path: at and Span(*at) for path, at in row["sources"].items()}
        )

    def case(row: dict[str, Any]) -> Case:
        row["reuses"], row["shared"] = list(map(reuse, row["reuses"])), [Span(*at) for at in row["shared"]]
        row["file"], row["against"] = Path(row["file"]), row["against"] and Path(row["against"])
        return Case(**row)

    return [
        Trial(row["name"], row["archive"] and Path(row["archive"]), list(map(case, row["cases"])), row["digest"])
        for row in json.loads(text)
    ]
