#!/usr/bin/env python3
"""Runs three nodes behind HAProxy on loopback, breaks them at random, and checks that the promises hold.

    python3 tools/cluster_test.py target/release/corpusd --faults 500

It starts a PostgreSQL server and HAProxy of its own, in a temporary folder. Clients add, check, queue and erase all
the time. Meanwhile it kills nodes, pauses one past its lease, cuts one off from the database, restarts PostgreSQL,
leaves only a standby, puts a base backup back, and restores a dump. No copy may be called clean, no erased text found,
and no job finished twice. No acknowledged write may be lost, but for those that a backup or a dump lacks.
"""

import argparse
import collections
import http.client
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

NODES = 3
OWNER = "postgres" if os.geteuid() == 0 else None  # PostgreSQL and PgBouncer refuse to run as root
LEASE_SECONDS = 2
PATIENCE_SECONDS = 120
# How often each fault is drawn, once each has come once.
FAULTS = {"pause": 2, "restart": 2, "cut": 10, "kill": 24, "standby": 1, "backup": 1, "dump": 1}
SYLLABLES = [onset + vowel for onset in "bcdfghlmnprstvw" for vowel in "aeiou"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def call(port: int, method: str, request: dict[str, Any]) -> Any:
    """The answer, or None if the call failed, in which case it may or may not have had its effect."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=20)
    try:
        connection.request("POST", f"/corpusd.v1.{method}", json.dumps(request), {"Content-Type": "application/json"})
        response = connection.getresponse()
        return json.load(response) if response.status == 200 else None
    except (OSError, http.client.HTTPException, ValueError):
        return None
    finally:
        connection.close()


def until(what: str, holds: Callable[[], object]) -> None:
    end = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        if time.monotonic() > end:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(0.05)


class Cluster:
    """Each node reaches the database through a proxy of its own, which can be stopped to cut it off."""

    def __init__(self, binary: Path, folder: Path, pooled: bool) -> None:
        self.binary, self.folder = binary, folder
        self.database, self.standby, self.front = free_port(), free_port(), free_port()
        self.pooler = free_port() if pooled else None
        self.url = f"postgres://corpusd@127.0.0.1:{self.database}/postgres"
        self.ports, self.links = [free_port() for _ in range(NODES)], [free_port() for _ in range(NODES)]
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.log: IO[bytes] = (folder / "log").open("ab")

    def start(self) -> None:
        if OWNER:
            shutil.chown(self.folder, OWNER)
        self.postgres("initdb", "-D", "pg", "-A", "trust", "-U", "corpusd", "-E", "UTF8", "--no-sync")
        self.serve("pg", self.database)
        if self.pooler:
            self.pool()
        checks = "check inter 200ms fall 1 rise 1"
        servers = [f"server node{n} 127.0.0.1:{port} {checks}" for n, port in enumerate(self.ports)]
        self.proxy("front", self.front, ["option httpchk GET /healthz", "option redispatch", *servers])
        for node in range(NODES):
            self.link(node)
            self.node(node)
        self.await_health()

    def postgres(self, program: str, *words: str) -> None:
        path = max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        subprocess.run([path, *words], user=OWNER, cwd=self.folder, stdout=self.log, stderr=self.log, check=True)

    def serve(self, name: str, port: int) -> None:
        self.postgres("pg_ctl", "start", "-D", name, "-o", f"-p {port} -h 127.0.0.1 -k ''")

    def halt(self, name: str) -> None:
        if (self.folder / name / "postmaster.pid").exists():
            self.postgres("pg_ctl", "stop", "-D", name, "-m", "immediate")

    def copy(self, *flags: str) -> None:
        shutil.rmtree(self.folder / "copy", ignore_errors=True)
        self.postgres("pg_basebackup", "-D", "copy", "-d", self.url, "-c", "fast", "--no-sync", *flags)

    def pool(self) -> None:
        (self.folder / "users").write_text('"corpusd" ""\n')
        settings = ["listen_addr = 127.0.0.1", f"listen_port = {self.pooler}", "unix_socket_dir =", "auth_type = trust"]
        settings += [f"auth_file = {self.folder / 'users'}", "pool_mode = transaction", "server_login_retry = 1"]
        lines = ["[databases]", f"postgres = host=127.0.0.1 port={self.database}", "[pgbouncer]", *settings, ""]
        (self.folder / "pooler.ini").write_text("\n".join(lines))
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        self.spawn("pooler", program, "-q", *(["-u", OWNER] if OWNER else []), self.folder / "pooler.ini")

    def spawn(self, name: str, *command: str | Path) -> None:
        self.processes[name] = subprocess.Popen(command, stdout=self.log, stderr=self.log)

    def proxy(self, name: str, port: int, lines: list[str]) -> None:
        timeouts = ["timeout connect 1s", "timeout client 1h", "timeout server 1h", "timeout check 500ms"]
        head = ["global", "maxconn 500", f"listen {name}", "mode tcp", f"bind 127.0.0.1:{port}", *timeouts]
        (self.folder / f"{name}.cfg").write_text("\n".join([*head, *lines, ""]))
        self.spawn(name, shutil.which("haproxy") or "/usr/sbin/haproxy", "-db", "-f", self.folder / f"{name}.cfg")

    def link(self, node: int) -> None:
        self.proxy(f"link{node}", self.links[node], [f"server database 127.0.0.1:{self.pooler or self.database}"])

    def node(self, node: int) -> None:
        settings = [
            f"store.url=postgres://corpusd@127.0.0.1:{self.links[node]},127.0.0.1:{self.standby}/postgres",
            f"store.lease_seconds={LEASE_SECONDS}",
            "jobs.max_attempts=100",
        ]
        flags = [word for setting in settings for word in ("--set", setting)]
        place = ["--data", str(self.folder / f"node{node}"), "--listen", f"127.0.0.1:{self.ports[node]}"]
        self.spawn(f"node{node}", self.binary, "serve", *place, *flags)

    def end(self, name: str) -> None:
        self.processes[name].kill()
        self.processes[name].wait()

    def await_health(self) -> None:
        def answers(node: int) -> object:
            # A node that finds no database at its start exits, and a service manager would start it again.
            if self.processes[f"node{node}"].poll() is not None:
                self.node(node)
            return call(self.ports[node], "CorpusService/CheckSubmission", {"text": " ".join(SYLLABLES)})

        until("every node to answer", lambda: all(answers(node) for node in range(NODES)))

    def fault(self, kind: str, node: int) -> None:
        if kind == "kill":
            self.end(f"node{node}")
        elif kind == "pause":
            self.processes[f"node{node}"].send_signal(signal.SIGSTOP)
            time.sleep(LEASE_SECONDS * 1.5)
            self.processes[f"node{node}"].send_signal(signal.SIGCONT)
        elif kind == "cut":
            self.end(f"link{node}")
            time.sleep(0.5)
            self.link(node)
        elif kind == "standby":
            self.copy("--write-recovery-conf")
            self.serve("copy", self.standby)
            self.halt("pg")
            time.sleep(2 * LEASE_SECONDS)
            self.serve("pg", self.database)
            self.await_health()
            time.sleep(1)
            self.halt("copy")
        else:
            self.halt("pg")
            self.serve("pg", self.database)
        self.await_health()

    def await_jobs(self) -> None:
        unfinished = {"states": ["JOB_STATE_QUEUED", "JOB_STATE_RUNNING"]}
        until("the jobs", lambda: (call(self.front, "JobService/ListJobs", unfinished) or {"jobs": [0]})["jobs"] == [])

    def stop(self) -> None:
        for name in self.processes:
            self.end(name)
        self.halt("pg")
        self.halt("copy")


class Client(threading.Thread):
    """Works on documents of its own, so that it knows what every answer must be."""

    def __init__(self, port: int, seed: int) -> None:
        super().__init__(daemon=True)
        self.port, self.random, self.stopping = port, random.Random(seed), False
        self.kept: dict[str, str] = {}
        self.erased: dict[str, str] = {}
        self.jobs: list[str] = []
        self.violations: list[str] = []
        self.checks = 0
        self.turn = threading.Lock()

    def run(self) -> None:
        while not self.stopping:
            with self.turn:
                self.random.choices([self.add, self.check, self.queue, self.erase], [3, 5, 2, 1])[0]()
            time.sleep(0.05)

    def text(self) -> str:
        return " the ".join("".join(self.random.choices(SYLLABLES, k=4)) for _ in range(30)) + "."

    def add(self) -> None:
        key, text = f"{self.random.getrandbits(64):x}", self.text()
        if call(self.port, "CorpusService/AddDocument", {"key": key, "text": text}):
            self.kept[key] = text
            self.expect(text, "OUTCOME_MATCHES")

    def erase(self) -> None:
        if self.kept:
            key = self.random.choice(list(self.kept))
            text = self.kept.pop(key)
            if call(self.port, "CorpusService/DeleteDocuments", {"key": key}):
                self.erased[key] = text
                self.expect(text, "OUTCOME_NO_MATCHES")

    def check(self) -> None:
        if self.kept:
            self.expect(self.random.choice(list(self.kept.values())), "OUTCOME_MATCHES")

    def queue(self) -> None:
        if answer := call(self.port, "JobService/SubmitJob", {"check": {"text": self.text(), "add": {}}}):
            self.jobs.append(answer["job"]["id"])

    def expect(self, text: str, outcome: str) -> None:
        if answer := call(self.port, "CorpusService/CheckSubmission", {"text": text}):
            self.checks += 1
            if answer["report"]["outcome"] != outcome:
                self.violations.append(f"{answer['report']['outcome']} for {text[:40]}")

    def examine(self, log: str) -> None:
        for key in [*self.kept, *self.erased]:
            if bool(call(self.port, "CorpusService/GetDocument", {"key": key})) != (key in self.kept):
                self.violations.append(f"the document {key} is {'lost' if key in self.kept else 'back'}")
        done = collections.Counter(json.loads(line)["job"] for line in log.splitlines() if '"job done"' in line)
        for job in self.jobs:
            outcome = (call(self.port, "JobService/GetJob", {"id": job}) or {}).get("job", {}).get("outcome")
            if outcome != "OUTCOME_NO_MATCHES" or done[job] > 1:
                self.violations.append(f"the job {job} has {outcome}, and was finished {done[job]} times")


@contextmanager
def quiet(clients: list[Client]) -> Iterator[None]:
    with ExitStack() as turns:
        for client in clients:
            turns.enter_context(client.turn)
        yield


def go_back(kind: str, cluster: Cluster, clients: list[Client]) -> None:
    """Saves the database, lets the clients go on, and puts the saved state back under them."""
    with quiet(clients):
        cluster.await_jobs()
        saved = [(set(client.kept), len(client.jobs)) for client in clients]
        cluster.copy() if kind == "backup" else cluster.postgres("pg_dump", "-Fc", "-f", "dump", cluster.url)
    time.sleep(1)
    with quiet(clients):
        for client, (keys, jobs) in zip(clients, saved, strict=True):
            client.kept = {key: text for key, text in client.kept.items() if key in keys}
            del client.jobs[jobs:]
        if kind == "backup":
            cluster.halt("pg")
            shutil.rmtree(cluster.folder / "pg")
            (cluster.folder / "copy").rename(cluster.folder / "pg")
        else:
            # A node's statement can win a deadlock against this.
            emptying = ["psql", "-q", "-c", "DROP SCHEMA public CASCADE; CREATE SCHEMA public", cluster.url]
            until("the tables to go", lambda: subprocess.run(emptying, stderr=cluster.log, check=False).returncode == 0)
    if kind == "backup":
        cluster.serve("pg", cluster.database)
    else:
        cluster.postgres("pg_restore", "-d", cluster.url, "dump")
    cluster.await_health()


def run(cluster: Cluster, faults: int, seed: int) -> list[str]:
    rng, clients = random.Random(seed), [Client(cluster.front, seed * 100 + number) for number in range(3)]
    for client in clients:
        client.start()
    kinds = [*FAULTS, *rng.choices(list(FAULTS), list(FAULTS.values()), k=faults)]
    for kind in kinds[:faults]:
        time.sleep(rng.uniform(0.05, 0.3))
        if kind in ("backup", "dump"):
            go_back(kind, cluster, clients)
        else:
            cluster.fault(kind, rng.randrange(NODES))
    for client in clients:
        client.stopping = True
        client.join()
    cluster.await_jobs()
    violations = [
        f"node {port} is unsound" for port in cluster.ports if not call(port, "AdminService/Verify", {})["ok"]
    ]
    for client in clients:
        client.examine((cluster.folder / "log").read_text(errors="replace"))
        violations += client.violations
    totals = [sum(counts) for counts in zip(*((len(c.kept), len(c.erased), len(c.jobs), c.checks) for c in clients))]
    print(f"Faults: {dict(collections.Counter(kinds[:faults]))}. Documents kept, erased; jobs; checks: {totals}.")
    return violations


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--faults", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pgbouncer", action="store_true", help="reach the database through it, in transaction mode")
    options = parser.parse_args()
    cluster = Cluster(options.binary.resolve(), Path(tempfile.mkdtemp(prefix="corpusd-cluster-")), options.pgbouncer)
    try:
        cluster.start()
        violations = run(cluster, options.faults, options.seed)
    finally:
        cluster.stop()
    if violations:
        print(*violations, f"the data is in {cluster.folder}", sep="\n", file=sys.stderr)
        return 1
    shutil.rmtree(cluster.folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
