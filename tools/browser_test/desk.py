"""A reviewer's desk: the browser, the daemon behind it, and the checks that hold for every page."""

from __future__ import annotations

import json
import os
import subprocess
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chromium import DIRECT, Browser
from search_engine import SearchEngine

WIDE, NARROW = (1360, 900), (390, 800)
TOKEN = "browser-test-token-0123456789"


def equal(found: object, wanted: object) -> None:
    if found != wanted:
        raise AssertionError(f"found {found!r}, wanted {wanted!r}")


def holds(text: str, wanted: str) -> None:
    if wanted not in text:
        raise AssertionError(f"{wanted!r} is not in {text!r}")


@dataclass
class Corpusd:
    binary: Path
    folder: Path

    def start(self, *arguments: str, log: int | None = None) -> subprocess.Popen[str]:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("CORPUSD_")}
        environment["CORPUSD_CONFIG"] = str(self.folder / "settings.toml")
        command = [str(self.binary), *arguments]
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        )

    def run(self, *arguments: str, status: int = 0) -> str:
        process = self.start(*arguments, log=subprocess.PIPE)
        output, log = process.communicate()
        if process.returncode != status:
            raise AssertionError(f"corpusd {' '.join(arguments)} exited with {process.returncode}: {log}")
        return output

    def check(self, *arguments: str) -> Any:
        return json.loads(self.run("check", "--json", *arguments))

    @contextmanager
    def serve(self) -> Iterator[str]:
        with self.start("serve", "--listen", "127.0.0.1:0", "--set", "server.log_level=warn") as daemon:
            try:
                assert daemon.stdout
                yield daemon.stdout.readline().split()[-1]
            finally:
                daemon.terminate()


@dataclass
class Desk:
    """A reviewer's browser, and the daemon behind it."""

    browser: Browser
    corpusd: Corpusd
    url: str
    search_engine: SearchEngine
    screenshots: Path | None

    def visit(self, path: str) -> None:
        self.browser.open(self.url + path)

    def post(self, url: str, **fields: str) -> None:
        """Sends a form from outside the browser, as a colleague would."""
        headers = {"authorization": f"Bearer {TOKEN}", "x-keep-page": "1"}
        DIRECT.open(urllib.request.Request(url, urllib.parse.urlencode(fields).encode(), headers)).close()

    def signed_link(self, job: str) -> str:
        headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}
        url = f"{self.url}/corpusd.v1.JobService/CreateReportLink"
        request = urllib.request.Request(url, json.dumps({"id": job, "forReviewer": True}).encode(), headers)
        with DIRECT.open(request) as answer:
            return str(json.load(answer)["path"])

    def refused(self, status: int | str) -> None:
        """The browser logs a refused request as an error. Here that is meant, but no other is."""
        equal([error for error in self.browser.errors() if str(status) not in error], [])

    def download(self, url: str) -> bytes:
        with DIRECT.open(urllib.request.Request(url, headers={"authorization": f"Bearer {TOKEN}"})) as answer:
            return bytes(answer.read())

    def upload(self, *names: str, web: bool = False, order: str = "") -> None:
        self.visit("/")
        if order:
            self.browser.type("[name=order]", order)
        if web:
            self.browser.click("[name=web]")
        self.browser.type("#files", "\n".join(str(self.corpusd.folder / name) for name in names))
        self.browser.click("#check button.primary")

    def report(self) -> str:
        """The address of the report that is open, once it is."""
        self.browser.wait(".report.live")
        return str(self.browser.evaluate("location.origin + location.pathname"))

    def open_file(self, *arguments: str, status: int = 0) -> str:
        """Opens the page that a command writes with --html, and returns what the command printed."""
        output = self.corpusd.run(*arguments, "--html", "report.html", status=status)
        self.browser.open("about:blank")
        self.browser.open((self.corpusd.folder / "report.html").as_uri())
        return output

    def look(self, name: str, at: str = "") -> None:
        """Every page must fit both windows, label its controls, and let no document's markup in."""
        for label, size in (("narrow", NARROW), ("wide", WIDE)):
            self.browser.resize(*size)
            self.browser.evaluate("arguments[0] && document.querySelector(arguments[0]).scrollIntoView()", at)
            if self.screenshots:
                self.browser.screenshot(self.screenshots / f"{name}-{label}.png")
            equal((name, self.browser.evaluate("document.documentElement.scrollWidth")), (name, size[0]))
        equal(self.browser.texts("[onerror], [onload], main script"), [])
        controls = "[...document.querySelectorAll('input:not([type=hidden]), textarea, select')]"
        equal(self.browser.evaluate(f"{controls}.filter(e => !e.labels.length && !e.ariaLabel).length"), 0)

    def picture(self, name: str, height: int) -> None:
        """Saves the top of the page as a picture for the docs."""
        if self.screenshots:
            self.browser.resize(1280, height)
            self.browser.evaluate("scrollTo(0, 0)")
            self.browser.screenshot(self.screenshots / f"{name}.png")
            self.browser.resize(*WIDE)

    def agrees_with(self, report: Any) -> None:
        """The page's count and both of its splits are the daemon's."""
        words = report["words"]
        holds(self.browser.text(".meaning"), f"{words['matched']:,} of the {words['counted']:,} words")
        for key, count in report["breakdown"].items():
            # A report without translations has no row for them.
            equal((key, self.browser.texts(f"[data-split={key}] [data-words]") or ["0"]), (key, [f"{count:,}"]))
