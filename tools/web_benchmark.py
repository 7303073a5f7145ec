#!/usr/bin/env python3
"""Measures how often `corpusd check --web` finds the page that one paragraph was copied from.

Serves the .txt files of a folder as a web site on loopback, with a BM25 search provider over them.
The files that are not served supply the rest of each submission. Nothing leaves the machine:
corpusd is confined to 127.0.0.1, and addresses are removed from the texts.
"""

import argparse
import heapq
import html
import json
import math
import os
import random
import re
import statistics
import subprocess
import tempfile
import threading
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

SUBMISSION_WORDS = 1500
PARAGRAPH_WORDS = range(50, 151)
ADDRESS = re.compile(r"(?i)(https?://|www\.)\S*")


def terms(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class Engine:
    """BM25 with k1 = 1.2 and b = 0.75 over unstemmed words. It knows nothing of their order."""

    def __init__(self, pages: list[str]) -> None:
        counts = [Counter(terms(page)) for page in pages]
        mean = statistics.mean(count.total() for count in counts)
        self.size = len(pages)
        self.postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for page, count in enumerate(counts):
            norm = 1.2 * (0.25 + 0.75 * count.total() / mean)
            for term, tf in count.items():
                self.postings[term].append((page, tf * 2.2 / (tf + norm)))

    def search(self, query: str) -> list[int]:
        scores: dict[int, float] = defaultdict(float)
        for term in terms(query):
            holders = self.postings.get(term, [])
            idf = math.log(1 + (self.size - len(holders) + 0.5) / (len(holders) + 0.5))
            for page, weight in holders:
                scores[page] += idf * weight
        return heapq.nlargest(10, scores, key=scores.__getitem__)


def serve(pages: list[str]) -> str:
    """Starts the site and the provider, in both providers' formats, and returns their address."""
    engine = Engine(pages)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            target = urlsplit(self.path)
            if target.path in ("/search", "/res/v1/web/search"):
                hits = [{"url": f"{address}/page/{n}"} for n in engine.search(parse_qs(target.query)["q"][0])]
                answer = {"results": hits} if target.path == "/search" else {"web": {"results": hits}}
                self.send("application/json", json.dumps(answer))
            elif target.path.startswith("/page/"):
                lines = pages[int(target.path.removeprefix("/page/"))].splitlines()
                self.send("text/html", "<!doctype html>" + "".join(f"<p>{html.escape(line)}</p>" for line in lines))
            else:
                self.send_error(404)

        def send(self, kind: str, text: str) -> None:
            body = text.encode()
            self.send_response(200)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 64
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    address = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return address


def paragraphs(page: str) -> list[str]:
    return [line for line in page.splitlines() if len(line.split()) in PARAGRAPH_WORDS]


def reword(paragraph: str, share: float, vocabulary: list[str], rng: random.Random) -> str:
    """Replaces, drops, inserts beside or moves this share of the words; half of the edits replace."""
    words: list[str] = []
    for word in paragraph.split():
        edit = rng.choice(["replace"] * 3 + ["drop", "insert", "swap"]) if rng.random() < share else "keep"
        if edit == "replace":
            words.append(rng.choice(vocabulary) + word[len(word.rstrip(".,;:?!")) :])
        elif edit == "insert":
            words += [rng.choice(vocabulary), word]
        elif edit == "swap":
            words.insert(len(words) - 1, word)
        elif edit == "keep":
            words.append(word)
    return " ".join(words)


@dataclass
class Case:
    text: str
    copy: range
    holders: set[int]


def make_cases(pages: list[str], spare: list[str], count: int, share: float, seed: int) -> list[Case]:
    """The same seed gives the same sources and surroundings, whatever share is reworded."""
    rng, edits = random.Random(seed), random.Random(seed)
    filler = [paragraph for page in spare for paragraph in paragraphs(page)]
    vocabulary = [term for paragraph in filler for term in terms(paragraph)]
    cases = []
    for page in rng.sample([page for page in pages if paragraphs(page)], count):
        original = rng.choice(paragraphs(page))
        own: list[str] = []
        room, start = SUBMISSION_WORDS - len(terms(original)), rng.randrange(len(filler))
        for paragraph in filler[start:] + filler[:start]:
            room -= len(terms(paragraph))
            if room < 0:
                break
            own.append(paragraph + "\n\n")
        place = rng.randint(0, len(own))
        before, copy = "".join(own[:place]), reword(original, share, vocabulary, edits)
        holders = {n for n, other in enumerate(pages) if original in other}
        text = f"{before}{copy}\n\n{''.join(own[place:])}"
        cases.append(Case(text, range(len(before), len(before) + len(copy)), holders))
    return cases


def finders(case: Case, report: dict[str, Any]) -> set[int]:
    """The pages whose counted passages cover at least half of the copy."""
    pages = set()
    for source in report["sources"]:
        spans = [passage["submission"] for passage in source["passages"]]
        covered = {at for span in spans for at in range(span["start"], span["end"]) if at in case.copy}
        if 2 * len(covered) >= len(case.copy):
            pages.add(int(source["document"]["url"].rsplit("/", 1)[1]))
    return pages


def check(binary: Path, provider: str, address: str, cases: list[Case]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "archive").mkdir()
        (folder / "archive/only.txt").write_text("The archive holds nothing but this sentence.")
        (folder / "settings.toml").write_text(
            f"[web]\nprovider = '{provider}'\nprovider_url = '{address}'\napi_key = 'unused'\n"
            "query_interval_ms = 0\nhost_interval_ms = 0\n"
            "allowed_addresses = ['127.0.0.1/32']\nonly_hosts = ['127.0.0.1']\n"
        )
        files = [f"{n}.txt" for n in range(len(cases))]
        for file, case in zip(files, cases, strict=True):
            (folder / file).write_text(case.text, encoding="utf-8")
        command = [str(binary), "check", "--web", "--json", "--config", "settings.toml", "--archive", "archive"]
        env = {key: value for key, value in os.environ.items() if not key.startswith("CORPUSD_")}
        output = subprocess.run(command + files, cwd=folder, env=env, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="UTF-8 .txt files with a paragraph on each line")
    parser.add_argument("--bin", type=Path, default=Path("target/release/corpusd"))
    parser.add_argument("--pages", type=int, default=3000, help="how many of the files to serve")
    parser.add_argument("--submissions", type=int, default=100, help="how many for each share of edits")
    parser.add_argument("--edits", type=float, nargs="+", default=[0, 0.25], help="shares of reworded words")
    parser.add_argument("--provider", choices=["searxng", "brave"], default="searxng")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    texts = [ADDRESS.sub(" ", file.read_text("utf-8-sig")) for file in sorted(options.folder.glob("*.txt"))]
    if len(texts) < options.pages + 20:
        parser.error(f"{options.folder} has {len(texts)} .txt files; it needs 20 more than --pages")
    random.Random(options.seed).shuffle(texts)
    pages, spare = texts[: options.pages], texts[options.pages :]
    address = serve(pages)

    print("edits  source found  any page found  queries mean/max  pages read  incomplete  seconds each")
    for share in options.edits:
        cases = make_cases(pages, spare, options.submissions, share, options.seed)
        started = time.monotonic()
        reports = check(options.bin.resolve(), options.provider, address, cases)
        seconds = (time.monotonic() - started) / len(cases)
        found = [(finders(case, report), case.holders) for case, report in zip(cases, reports, strict=True)]
        queries = [report["web"]["queries"] for report in reports]
        print(
            f"{share:5.0%}  {statistics.mean(bool(named & holders) for named, holders in found):12.0%}"
            f"  {statistics.mean(bool(named) for named, _ in found):14.0%}"
            f"  {statistics.mean(queries):13.1f}/{max(queries):2}"
            f"  {statistics.mean(report['web']['pagesRead'] for report in reports):10.1f}"
            f"  {sum(not report['complete'] for report in reports):10}  {seconds:12.2f}"
        )


if __name__ == "__main__":
    main()
