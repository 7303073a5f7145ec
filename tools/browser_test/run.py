#!/usr/bin/env python3
"""Uses the console and the HTML report in headless Chromium, as a reviewer would.

    python3 tools/browser_test/run.py target/release/corpusd [--screenshots FOLDER]

It needs chromium and chromedriver on the PATH, and talks to loopback alone.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import documents
from chromium import Browser, launch, until
from documents import MARKUP

WIDE, NARROW = (1360, 900), (380, 800)
TOKEN = "browser-test-token-0123456789"
SETTINGS = f'[server]\nadmin_tokens = ["{TOKEN}"]\n[schedule]\nrescan = "0 3 * * *"\n'
ENTER, ESCAPE, LEFT, BACKSPACE = "\ue007", "\ue00c", "\ue012", "\ue003"
ESSAY = "giving-ground.txt"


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
    screenshots: Path | None

    def visit(self, path: str) -> None:
        self.browser.open(self.url + path)

    def upload(self, *names: str) -> None:
        self.visit("/")
        self.browser.type("#files", "\n".join(str(self.corpusd.folder / name) for name in names))
        self.browser.click("#check button.primary")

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
        controls = "[...document.querySelectorAll('input:not([type=hidden]), textarea')]"
        equal(self.browser.evaluate(f"{controls}.filter(e => !e.labels.length && !e.ariaLabel).length"), 0)

    def agrees_with(self, report: Any) -> None:
        """The page's count and both of its splits are the daemon's."""
        words = report["words"]
        holds(self.browser.text(".meaning"), f"{words['matched']:,} of the {words['counted']:,} words")
        for key, count in report["breakdown"].items():
            equal((key, self.browser.text(f"[data-split={key}] [data-words]")), (key, f"{count:,}"))


def sign_in(desk: Desk) -> None:
    desk.visit("/queue")
    desk.look("sign-in")
    desk.browser.type("[name=token]", TOKEN + ENTER)
    holds(desk.browser.text(".empty"), "Nothing is waiting")


def tour(desk: Desk, state: str) -> None:
    for path in ("", "reports", "queue", "archive", "archive/duplicates", "archive/failed", "why", "index"):
        desk.visit(f"/{path}")
        desk.look(f"{path.replace('/', '-') or 'check'}-{state}")


def empty_pages(desk: Desk) -> None:
    tour(desk, "empty")
    desk.corpusd.run("ingest", "archive", "--layout", "{author}/{order}/**", status=1)
    desk.corpusd.run("ingest", "briefs", "--role", "template")


def upload_and_choose_passages(desk: Desk) -> None:
    browser = desk.browser
    desk.upload(ESSAY)
    browser.wait(".report.live")
    desk.agrees_with(desk.corpusd.check(ESSAY))
    desk.look("report")
    browser.click(".text mark")
    holds(browser.text(".viewer .facts"), "Order 1042")
    holds(browser.text(".viewer mark"), "A salt marsh takes the force")
    holds(" ".join(browser.texts(".viewer .context")), "strongest in late summer")
    browser.press("n")
    equal(browser.text("[data-position]"), "2 of 4")
    holds(" ".join(browser.texts(".viewer mark .differs")), "generous")
    holds(" ".join(browser.texts(".text .differs")), "plentiful")
    desk.look("passage", at=".text .chosen")
    browser.press(LEFT)
    equal(browser.text("[data-position]"), "1 of 4")
    browser.press(ESCAPE)
    equal(browser.shown(".viewer"), False)
    equal(browser.shown(".text .disguised b"), True)
    browser.click(".set-aside summary")
    desk.look("set-aside", at=".set-aside")


def filters_give_the_daemons_score(desk: Desk) -> None:
    browser = desk.browser
    whole = desk.corpusd.check(ESSAY)
    browser.click("[data-skip-quoted]")
    desk.agrees_with(desk.corpusd.check(ESSAY, "--set-aside-quoted"))
    equal(browser.text("[data-position]"), "3 passages")
    browser.click("[data-skip-quoted]")
    browser.type("[data-shortest]", "40")
    desk.agrees_with(desk.corpusd.check(ESSAY, "--shortest-match", "40"))
    browser.type("[data-shortest]", BACKSPACE * 2)
    desk.agrees_with(whole)

    first = whole["sources"][0]
    group = first["duplicateGroup"]
    copies = [source for source in whole["sources"] if group and source["duplicateGroup"] == group] or [first]
    browser.click("[data-count]")
    desk.agrees_with(desk.corpusd.check(ESSAY, *(f"--exclude={source['document']['id']}" for source in copies)))
    equal(browser.shown("[data-changed]"), True)
    browser.click("[data-count]")


def dismiss_and_record_a_verdict(desk: Desk) -> None:
    browser = desk.browser
    before = browser.text(".score strong")
    browser.click(".text mark")
    browser.click("[data-dismiss]")
    equal(browser.text("#toast.good"), "Saved")
    after = browser.text(".score strong")
    equal(after != before, True)
    browser.click("[popovertarget=verdict]")
    browser.click("[name=verdict][value='2']")
    browser.type("[name=note]", "Please name the source of paragraph five.")
    desk.look("verdict")
    browser.click("#verdict .primary")
    holds(browser.text(".notice.review"), "Please name the source of paragraph five.")
    browser.wait(".report.live")
    equal(browser.text(".score strong"), after)
    browser.click(".menu summary")
    desk.look("reviewed")
    desk.visit("/reports")
    browser.type("[name=q]", "paragraph five" + ENTER)
    browser.wait("[value='paragraph five']")
    holds(browser.text("tbody tr"), f"Needs revision {after} after dismissals")


def paste_and_upload_several(desk: Desk) -> None:
    browser = desk.browser
    desk.visit("/")
    browser.type("[name=text]", documents.COSTS)
    browser.click("#check button.primary")
    equal(browser.text(".score strong"), "100%")
    desk.upload("original.txt", "cut-off.pdf", "batch.zip")
    browser.wait("#live:not([data-live])")
    links = dict(browser.evaluate("[...document.querySelectorAll('td a')].map(a => [a.textContent, a.href])"))
    for name, wanted in (("original.txt", "No reused text"), ("cut-off.pdf", "Not checked"), ("batch.zip", ESSAY)):
        browser.open(links[name])
        holds(browser.text("main"), wanted)
        desk.look(f"report-{Path(name).stem}")


def markup_stays_text(desk: Desk) -> None:
    browser = desk.browser
    desk.upload(f"{MARKUP}.txt")
    browser.wait(".report.live")
    browser.press("n")
    for selector in ("h1", ".text", ".sources .name", ".viewer h3", ".viewer .facts", ".viewer mark"):
        holds(browser.text(selector), MARKUP)
    desk.look("markup")
    browser.click(".viewer h3 a")
    holds(browser.text(".document .text"), MARKUP)
    desk.open_file("check", f"{MARKUP}.txt")
    holds(browser.text(".live .text"), f"</script></textarea>{MARKUP}")
    desk.look("markup-file")


def search_and_explain(desk: Desk) -> None:
    browser = desk.browser
    desk.visit("/archive")
    browser.type("[name=q]", "silt roots" + ENTER)
    equal(browser.text(".snippet mark"), "silt")
    desk.look("search")
    browser.click(".list a")
    holds(browser.text(".document .text"), documents.SEDIMENT)
    desk.look("document")
    browser.click(".actions .button")
    browser.type("[name=text]", "Tides leave silt behind them, as everybody who lives beside an estuary knows.")
    browser.click("form.card .primary")
    equal(browser.text("#answer h2"), "The two share too little")
    desk.look("why-answer")


def reindex(desk: Desk) -> None:
    desk.visit("/index")
    generation = int(desk.browser.text("#generation"))
    desk.browser.click("#rebuild")
    until("the next generation", lambda: desk.browser.texts("#generation") == [str(generation + 1)])


def full_pages(desk: Desk) -> None:
    tour(desk, "full")


def files_stand_alone(desk: Desk) -> None:
    browser = desk.browser
    desk.open_file("check", ESSAY, "--for-writer")
    browser.press("n")
    holds(browser.text(".viewer"), "left out of this copy")
    equal(browser.texts("[data-dismiss]"), [])
    desk.look("writer")

    desk.open_file("check", "batch.zip", status=1)
    desk.look("batch-file")
    browser.click("#batch a")
    browser.press("n")
    equal([browser.shown(selector) for selector in ("#batch", "#report-1 .viewer", "#report-2")], [False, True, False])

    desk.open_file("check", ESSAY)
    if desk.screenshots:
        (desk.screenshots / "printed.pdf").write_bytes(browser.pdf())
    browser.devtools("Emulation.setEmulatedMedia", media="print")
    equal([browser.shown(selector) for selector in (".passages .own", ".stepper")], [True, False])
    browser.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    browser.press("n")
    desk.look("dark")
    browser.devtools("Emulation.setEmulatedMedia")


def a_long_report_stays_usable(desk: Desk) -> None:
    browser = desk.browser
    documents.write_long(desk.corpusd.folder)
    desk.corpusd.run("ingest", "library")
    desk.upload("thesis.txt")
    browser.wait(".report.live")
    passages = int(browser.text("[data-position]").split()[0].replace(",", ""))
    equal((passages, passages >= documents.LONG_PASSAGES), (passages, True))
    browser.press("p")
    equal(browser.text("[data-position]"), f"{passages:,} of {passages:,}")
    top = browser.evaluate("document.querySelector('.text .chosen').getBoundingClientRect().top")
    equal(0 < top < WIDE[1], True)
    desk.look("long", at=".text .chosen")

    # Printed for the reader, and never asserted: a busy machine must fail no test.
    opening = browser.evaluate("(t => t.domComplete - t.responseEnd)(performance.getEntriesByType('navigation')[0])")
    timed = """new Promise(done => { const start = performance.now(); document.querySelector(arguments[0]).click();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))); })"""
    step, switch = (browser.evaluate(timed, control) for control in ("[data-step='-1']", "[data-skip-quoted]"))
    print(f"     {passages:,} passages: opening {opening:.0f} ms, a step {step:.0f} ms, a filter {switch:.0f} ms")
    browser.type("[data-shortest]", "26")
    desk.agrees_with(desk.corpusd.check("thesis.txt", "--set-aside-quoted", "--shortest-match", "26"))


# Each step goes on from where the one before it left the browser and the daemon.
STEPS: list[Callable[[Desk], None]] = [
    sign_in,
    empty_pages,
    upload_and_choose_passages,
    filters_give_the_daemons_score,
    dismiss_and_record_a_verdict,
    paste_and_upload_several,
    markup_stays_text,
    search_and_explain,
    reindex,
    full_pages,
    files_stand_alone,
    a_long_report_stays_usable,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="the corpusd binary")
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER", help="save every page, wide and narrow")
    arguments = parser.parse_args()
    if arguments.screenshots:
        arguments.screenshots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="corpusd-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        documents.write_small(folder)
        (folder / "settings.toml").write_text(SETTINGS)
        corpusd = Corpusd(arguments.binary.resolve(), folder)
        with corpusd.serve() as url, launch(folder / "profile") as browser:
            browser.resize(*WIDE)
            desk = Desk(browser, corpusd, url, arguments.screenshots)
            for step in STEPS:
                start = time.monotonic()
                try:
                    step(desk)
                    equal(browser.errors(), [])
                except Exception:
                    print(
                        f"FAIL {step.__name__}", *browser.errors(), *browser.texts("h1, #toast, [data-error]"), sep="\n"
                    )
                    raise
                print(f"ok   {step.__name__} ({time.monotonic() - start:.1f} s)", flush=True)


if __name__ == "__main__":
    main()
