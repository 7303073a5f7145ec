"""Runs a corpusd binary, keeps its answers in the cache, and reads its reports."""

import gzip
import hashlib
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from data_folder import Row, locked, replace_file
from spans import Span
from trials import Case, Trial, digest_of

FILES_AT_ONCE = 2000  # keeps a command line within the system's limit


@dataclass(frozen=True)
class Finding:
    """A passage that counts."""

    source: str
    here: Span  # in the submission
    there: Span  # in the source
    primary: bool
    confidence: str
    explanation: str
    sentences: list[tuple[Span, Span]]


@dataclass(frozen=True)
class Report:
    similarity: float
    findings: list[Finding]  # in the report's order, so the first is of its first source
    leads: set[str]

    @property
    def marked(self) -> list[Span]:
        return [finding.here for finding in self.findings]


def span_of(message: Row) -> Span:
    return Span(message.get("start", 0), message.get("end", 0))


def read_report(message: Row, case: Case) -> Report:
    def path(holder: Row) -> str:
        return str(case.against or holder["document"].get("url") or holder["document"].get("path", ""))

    findings = [
        Finding(
            source=path(source),
            here=span_of(passage["submission"]),
            there=span_of(passage["source"]),
            primary=source.get("primary", True),
            confidence=passage.get("confidence", "").removeprefix("CONFIDENCE_").lower(),
            explanation=passage.get("explanation", ""),
            sentences=[(span_of(pair["submission"]), span_of(pair["source"])) for pair in passage.get("sentences", [])],
        )
        for source in message.get("sources", [])
        for passage in source.get("passages", [])
    ]
    return Report(message.get("similarity", 0), findings, set(map(path, message.get("leads", []))))


class Answer(NamedTuple):
    status: int
    output: str
    errors: str

    def messages(self) -> list[Row]:
        # Only a line feed ends a message; `splitlines` also cuts at separators that JSON leaves in strings.
        return [json.loads(line) for line in self.output.split("\n") if line]


class Binary:
    """A build of corpusd, with the flags that it gets for `check` and `compare`."""

    def __init__(self, path: Path, cache: Path, flags: Sequence[str] = ()) -> None:
        self.path, self.flags = path.resolve(), list(flags)
        with self.path.open("rb") as file:
            self.kept = cache / "reports" / digest_of([hashlib.file_digest(file, "sha256").hexdigest(), self.flags])

    def run(self, *words: str | Path) -> Answer:
        done = subprocess.run([self.path, *words], capture_output=True, check=False)
        return Answer(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))

    def on_files(self, *words: str | Path) -> Answer:
        """Runs a command that needs no corpus, unless it was run on the same files before."""
        key = [
            hashlib.sha256(word.read_bytes()).hexdigest() + word.name if isinstance(word, Path) else word
            for word in words
        ]
        file = self.kept / f"{digest_of(key)}.json.gz"
        with locked(self.kept):
            if not file.exists():
                self.kept.mkdir(exist_ok=True)
                replace_file(file, gzip.compress(json.dumps(self.run(*words)).encode(), 1))
        return Answer(*json.loads(gzip.decompress(file.read_bytes())))

    def reports(self, trial: Trial) -> list[Report]:
        """A report for each case. Only the cases that this binary has not seen are run."""
        file = self.kept / f"{trial.name}-{trial.digest}.json.gz"
        with locked(file):
            known = json.loads(gzip.decompress(file.read_bytes())) if file.exists() else {}
            if new := [case for case in trial.cases if case.name not in known]:
                before = cpu_seconds()
                messages = self.check(trial.archive, new) if trial.archive else self.compare(new)
                known |= {case.name: message for case, message in zip(new, messages, strict=True)}
                replace_file(file, gzip.compress(json.dumps(known).encode(), 1))
                print(f"{trial.name}: {len(new)} cases, {cpu_seconds() - before:.1f} s of CPU", file=sys.stderr)
        return [read_report(known[case.name], case) for case in trial.cases]

    def check(self, archive: Path, cases: Sequence[Case]) -> list[Row]:
        with tempfile.TemporaryDirectory() as data:
            self.require("ingest", archive, "--data", data)
            batches = (cases[first : first + FILES_AT_ONCE] for first in range(0, len(cases), FILES_AT_ONCE))
            files = ([case.file for case in batch] for batch in batches)
            answers = (self.require("check", *batch, "--data", data, "--json", *self.flags) for batch in files)
            return [message for answer in answers for message in answer.messages()]

    def compare(self, cases: Sequence[Case]) -> list[Row]:
        with tempfile.TemporaryDirectory() as scratch:
            pairs = Path(scratch) / "pairs.tsv"
            pairs.write_text("".join(f"{case.file}\t{case.against}\n" for case in cases), encoding="utf-8")
            return self.require("compare", "--pairs", pairs, "--json", *self.flags).messages()

    def require(self, *words: str | Path) -> Answer:
        """Status 1 means that some file was not read, which is a result to score. Any other failure ends the run."""
        answer = self.run(*words)
        if answer.status not in (0, 1):
            raise SystemExit(f"{self.path} {words[0]} failed with status {answer.status}:\n{answer.errors[-2000:]}")
        return answer


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
