#!/usr/bin/env python3
"""Times the console's pages of writers, ignored texts, the work list and the week. docs/orders.md has the method."""

import argparse
import json
import random
import shutil
import sqlite3
import subprocess
import time
import urllib.request
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from typing import Any

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
DAY_MILLIS = 86_400_000
VERDICTS = ["VERDICT_ACCEPTED"] * 6 + ["VERDICT_REVISE", "VERDICT_REJECTED", "", ""]
VISITS = 7


def text(number: int, words: int) -> str:
    """Made-up words. One text in five also takes a paragraph of an earlier one."""

    def paragraph(seed: int, length: int) -> str:
        rng = random.Random(seed)
        return " ".join(f"{rng.choice(['the', 'of', 'in'])} w{rng.randrange(50_000)}x" for _ in range(length // 2))

    taken = [paragraph(2 * (number // 2), 60)] if number % 5 == 4 else []
    return ".\n\n".join([paragraph(2 * number, 60), paragraph(2 * number + 1, words - 60), *taken]) + "."


def call(url: str, method: str, request: dict[str, Any]) -> Any:
    sent = urllib.request.Request(f"{url}/corpusd.v1.{method}", json.dumps(request).encode())
    sent.add_header("content-type", "application/json")
    with DIRECT.open(sent) as answer:
        return json.load(answer)


def fill(url: str, args: argparse.Namespace, corpusd: list[str]) -> None:
    """Real documents, results, reports and verdicts, of which `multiply` makes the rest."""
    rows = ["order,writer,date"]
    for number in range(args.real):
        path = args.work / "archive" / f"o{number}" / "final.txt"
        path.parent.mkdir(parents=True)
        path.write_text(text(number, args.words))
        rows.append(f"o{number},w{number % args.writers},{date(2020, 1, 1) + timedelta(days=number)}")
    (args.work / "export.csv").write_text("\n".join(rows))
    for words in (["ingest", f"{args.work}/archive", "--manifest", f"{args.work}/export.csv"], ["writers"]):
        subprocess.run([corpusd[0], *words, *corpusd[1:]], check=True, stdout=subprocess.DEVNULL)
    for number in range(args.real // 2):
        check = {"text": text(number, args.words), "orderId": f"n{number}", "authorId": f"w{number % args.writers}"}
        job = call(url, "JobService/SubmitJob", {"check": check})["job"]["id"]
        while "result" not in call(url, "JobService/GetJob", {"id": job}):
            time.sleep(0.02)
        if verdict := VERDICTS[number % 11 % len(VERDICTS)]:
            call(url, "JobService/ReviewJob", {"id": job, "review": {"verdict": verdict, "reviewer": f"r{number % 7}"}})


def multiply(store: Path, args: argparse.Namespace) -> None:
    """Copies rows under new ids, orders and dates. The copies share their texts, which only one page reads."""

    def copy(table: str, key: str, real: int, total: int, **changed: str) -> None:
        columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
        values = ", ".join(({key: f"{key} + n * {real}"} | changed).get(name, name) for name in columns)
        rounds = f"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {total // real - 1})"
        db.execute(f"{rounds} INSERT INTO {table} SELECT {values} FROM c CROSS JOIN {table} WHERE {key} <= {real}")

    order, jobs = "order_id || '-' || n", args.real // 2
    earlier = f"- n * {365 * DAY_MILLIS * jobs // args.reports}"
    with closing(sqlite3.connect(store)) as db, db:
        copy("documents", "id", args.real, args.documents, order_id=order, file="NULL", root="NULL")
        copy("reuse", "document", args.real, args.documents)
        dates = {name: f"{name} {earlier}" for name in ("created", "ended")}
        copy("jobs", "number", jobs, args.reports, id="id || n", order_id=order, **dates)
        copy("job_reviews", "job", jobs, args.reports)
        copy("reviewed", "job", jobs, args.reports, time=f"time {earlier}")
        db.execute("UPDATE writer_figures SET figures = NULL")


def milliseconds(url: str) -> float:
    began = time.perf_counter()
    with DIRECT.open(url) as answer:
        answer.read()
    return 1000 * (time.perf_counter() - began)


def measure(url: str, corpusd: list[str]) -> None:
    print(f"{'summing every writer anew, as an update does':52}{milliseconds(url + '/archive/writers'):8.0f} ms")
    year = f"from={date.today() - timedelta(days=366)}"
    pages = ["archive/writers", "archive/writer?id=w4", "archive/order?id=o4", "archive/document?id=d5"]
    pages += ["archive/ignored", "reports", f"reports?show=all&least=5&most=100&{year}", "reports?most=0&sort=lowest"]
    for page in [*pages, "week", f"week?{year}", f"week/file?{year}"]:
        times = [milliseconds(f"{url}/{page}") for _ in range(VISITS)]
        print(f"{page:52}{median(times):8.0f} ms, at most {max(times):.0f}", flush=True)
    subprocess.run([corpusd[0], "link", "o4", "--parent", "o2", *corpusd[1:]], check=True, stdout=subprocess.DEVNULL)
    print(f"{'archive/writers, after two orders were linked':52}{milliseconds(url + '/archive/writers'):8.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a scratch folder, whose `archive` and `data` are replaced")
    parser.add_argument("--bin", default="target/release/corpusd")
    parser.add_argument("--documents", type=int, default=200_000)
    parser.add_argument("--reports", type=int, default=20_000)
    parser.add_argument("--writers", type=int, default=100)
    parser.add_argument("--real", type=int, default=400, help="the documents that are ingested; half as many jobs run")
    parser.add_argument("--words", type=int, default=1_500)
    args = parser.parse_args()
    for folder in ("archive", "data"):
        shutil.rmtree(args.work / folder, ignore_errors=True)
    corpusd = [args.bin, "--data", str(args.work / "data")]
    serve = [args.bin, "serve", "--listen", "127.0.0.1:0", "--set", "server.log_level=warn", *corpusd[1:]]
    for is_filled in (False, True):
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as daemon:
            try:
                assert daemon.stdout
                url = daemon.stdout.readline().split()[-1]
                measure(url, corpusd) if is_filled else fill(url, args, corpusd)
            finally:
                daemon.terminate()
        if not is_filled:
            multiply(args.work / "data" / "store.sqlite", args)


if __name__ == "__main__":
    main()
