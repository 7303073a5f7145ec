"""Runs the peer, OpenSearch, on loopback."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

BULK_DOCUMENTS = 500
NOBODY = 65534  # OpenSearch refuses to run as root
INDEX = {
    "settings": {
        "number_of_shards": 1,
        "number_of_replicas": 0,
        "refresh_interval": "-1",
        "analysis": {
            "filter": {"pairs": {"type": "shingle", "output_unigrams": False, "filler_token": ""}},
            "analyzer": {
                "stems": {"tokenizer": "standard", "filter": ["lowercase", "snowball"]},
                "pairs": {"tokenizer": "standard", "filter": ["lowercase", "snowball", "pairs"]},
            },
        },
    },
    "mappings": {
        "properties": {
            "text": {
                "type": "text",
                "analyzer": "stems",
                "fields": {"pairs": {"type": "text", "analyzer": "pairs", "index_options": "freqs"}},
            }
        }
    },
}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class OpenSearch:
    def __init__(self, port: int) -> None:
        self.port = port

    def call(self, method: str, path: str, body: bytes = b"") -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=1800)
        connection.request(method, path, body, {"Content-Type": "application/json"})
        answer = json.loads(connection.getresponse().read())
        connection.close()
        if answer.get("error") or answer.get("errors"):
            raise SystemExit(f"OpenSearch refused {path}: {str(answer)[:500]}")
        return answer

    def ingest(self, files: list[Path], work: Path) -> float:
        """Seconds until the files are durable and searchable. Making the requests is not counted."""
        requests = []
        for at in range(0, len(files), BULK_DOCUMENTS):
            rows = (
                [{"index": {"_id": f.name}}, {"text": f.read_text("utf-8")}] for f in files[at : at + BULK_DOCUMENTS]
            )
            requests.append(work / f"bulk-{at}.json")
            requests[-1].write_text("".join(json.dumps(line) + "\n" for row in rows for line in row))
        self.call("DELETE", "/archive?ignore_unavailable=true")
        self.call("PUT", "/archive", json.dumps(INDEX).encode())
        began = time.monotonic()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(
                pool.map(
                    lambda file: self.call("POST", "/archive/_bulk?filter_path=errors", file.read_bytes()), requests
                )
            )
        self.call("POST", "/archive/_refresh")
        seconds = time.monotonic() - began
        for file in requests:
            file.unlink()
        self.call("POST", "/archive/_flush")
        while self.call("GET", "/archive/_stats/merge")["_all"]["total"]["merges"]["current"]:
            time.sleep(1)
        self.call("POST", "/archive/_refresh")
        return seconds

    def candidates(self, text: str) -> set[str]:
        like = {"fields": ["text.pairs"], "like": text, "max_query_terms": 1000, "min_term_freq": 1, "min_doc_freq": 1}
        query = {"size": 50, "_source": False, "query": {"more_like_this": like | {"minimum_should_match": 1}}}
        return {hit["_id"] for hit in self.call("POST", "/archive/_search", json.dumps(query).encode())["hits"]["hits"]}


@contextmanager
def running(prefix: Path, work: Path) -> Iterator[OpenSearch]:
    """`prefix` is a conda environment with the opensearch package."""
    home = next(prefix.rglob("modules/lang-painless")).parents[1]
    (home / "plugins").mkdir(exist_ok=True)
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(home / "config", work / "config")
    (work / "config" / "jvm.options").write_text("-Xms4g\n-Xmx4g\n" + stock_options(home))
    as_root = os.geteuid() == 0
    for path in [work, *work.rglob("*")] if as_root else []:
        os.chown(path, NOBODY, NOBODY)
    peer = OpenSearch(free_port())
    settings = {"discovery.type": "single-node", "network.host": "127.0.0.1", "http.port": peer.port}
    settings |= {"transport.port": free_port(), "path.data": work / "data", "path.logs": work / "logs"}
    settings |= {"cluster.routing.allocation.disk.threshold_enabled": "false"}
    java = {"OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"), "OPENSEARCH_PATH_CONF": str(work / "config")}
    with open(work / "output.log", "wb") as log:
        words = [str(home / "bin" / "opensearch"), *(f"-E{name}={value}" for name, value in settings.items())]
        process = subprocess.Popen(
            words, env=os.environ | java, stdout=log, stderr=log, user=NOBODY if as_root else None
        )
    try:
        while True:
            try:
                peer.call("GET", "/_cluster/health?wait_for_status=green")
                break
            except OSError:
                if process.poll() is not None:
                    raise SystemExit(f"OpenSearch did not start; see {log.name}") from None
                time.sleep(1)
        yield peer
    finally:
        process.terminate()
        process.wait()


def stock_options(home: Path) -> str:
    """The stock options, less the heap size and the log files in the installation's own folder."""
    lines = (home / "config" / "jvm.options").read_text().splitlines()
    return "\n".join(line for line in lines if not line.startswith("-Xm") and "logs/" not in line) + "\n"
