"""A search provider and its one web page, on loopback. It can hold a check back, which keeps the queue still."""

from __future__ import annotations

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class SearchEngine:
    """Answers every query with one article, once `may_answer` is set. It refuses when `over_quota` is."""

    def __init__(self, article: str) -> None:
        self.may_answer = threading.Event()
        self.over_quota = False
        engine = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                engine.may_answer.wait()
                kind, body = "text/plain", ""
                if self.path.startswith("/search"):
                    result = {"url": f"{engine.url}/article", "title": "An article", "content": article}
                    kind, body = "application/json", json.dumps({"results": [result]})
                elif self.path == "/article":
                    kind, body = "text/html", f"<!doctype html><title>An article</title><p>{article}</p>"
                self.send_response(402 if engine.over_quota else 200)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, format: str, *arguments: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
