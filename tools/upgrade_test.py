#!/usr/bin/env python3
"""Has the last release make a data folder, a PostgreSQL database and a backup, and opens each with this one, under load.

    python3 tools/upgrade_test.py OLD NEW ESSAYS postgres://USER@HOST/EMPTY_DATABASE

ESSAYS is a folder with a folder for each order, and a `final.txt` in each. Every check must find its copy while the
index is rebuilt, and no value that a user set may change.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

from cluster_test import call, free_port, until

METADATA = {"orderId": "A-1", "authorId": "w1", "customerId": "C7", "role": "ROLE_MATERIAL", "labels": ["law", "ü"]}
REVIEW = {"verdict": "VERDICT_REJECTED", "reviewer": "r7", "note": "Copied."}


@contextmanager
def serving(binary: Path, flags: list[str]) -> Iterator[int]:
    port = free_port()
    command = [str(binary), "serve", "--listen", f"127.0.0.1:{port}", "--set", "server.log_level=error", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as daemon:
        try:
            until("the daemon", lambda: call(port, "CorpusService/GetStatus", {}))
            yield port
        finally:
            daemon.terminate()


def set_by_users(port: int, job: str) -> list[Any]:
    documents = call(port, "CorpusService/ListDocuments", {"pageSize": 200})["documents"]
    documents.append(call(port, "CorpusService/GetDocument", {"key": "k"})["document"])
    review = call(port, "JobService/GetJob", {"id": job})["job"]["reviews"][0]
    fields = ("orderId", "authorId", "customerId", "role", "labels", "date")
    return [
        [(one["id"], [one["metadata"][field] for field in fields]) for one in documents],
        [*map(review.get, REVIEW)],
    ]


def fill(old: Path, flags: list[str], essays: Path, text: str) -> tuple[str, list[Any]]:
    subprocess.run([old, "ingest", essays, "--author", "w2", *flags], check=True, capture_output=True)
    with serving(old, flags) as port:
        call(port, "CorpusService/AddDocument", {"key": "k", "text": text[::-1], "metadata": METADATA})
        job = call(port, "JobService/SubmitJob", {"check": {"text": text}})["job"]["id"]
        until("the verdict", lambda: call(port, "JobService/ReviewJob", {"id": job, "review": REVIEW}))
        return job, set_by_users(port, job)


def open_under_load(name: str, new: Path, flags: list[str], texts: list[str], job: str, before: list[Any]) -> None:
    with serving(new, flags) as port:
        for checks, text in enumerate(cycle(texts), 1):
            answer = call(port, "CorpusService/CheckSubmission", {"text": text})
            if not answer or answer["report"]["outcome"] != "OUTCOME_MATCHES":
                raise SystemExit(f"{name}: check {checks} gave {answer}")
            if checks >= len(texts) and not call(port, "CorpusService/GetStatus", {})["index"].get("rebuild"):
                break
        if set_by_users(port, job) != before or not call(port, "AdminService/Verify", {})["ok"]:
            raise SystemExit(f"{name}: a value has changed, or the store is unsound")
        print(f"{name}: all {checks} checks found their copy, and no value changed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("old", "new", "essays"):
        parser.add_argument(name, type=Path)
    parser.add_argument("url")
    args = parser.parse_args()
    texts = [path.read_text(encoding="utf-8") for path in sorted(args.essays.glob("*/final.txt"))[:20]]
    with tempfile.TemporaryDirectory() as work:
        folder, restored = ["--data", f"{work}/folder"], ["--data", f"{work}/restored"]
        made = fill(args.old, folder, args.essays, texts[0])
        subprocess.run([args.old, "backup", f"{work}/backup.sqlite", *folder], check=True, capture_output=True)
        open_under_load("The data folder", args.new, folder, texts, *made)
        subprocess.run([args.new, "restore", f"{work}/backup.sqlite", *restored], check=True, capture_output=True)
        open_under_load("The backup", args.new, restored, texts, *made)
        node = ["--data", f"{work}/node", "--set", f"store.url={args.url}"]
        open_under_load("PostgreSQL", args.new, node, texts, *fill(args.old, node, args.essays, texts[0]))


if __name__ == "__main__":
    main()
