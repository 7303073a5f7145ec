#!/usr/bin/env python3
"""Uses the console and the HTML report in headless Chromium, as a reviewer would.

    python3 tools/browser_test/run.py target/release/corpusd [--screenshots FOLDER]

It needs chromium and chromedriver on the PATH, and talks to loopback alone.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import documents
import finding
import nginx
import revising
import routine
from chromium import BACKSPACE, ENTER, ESCAPE, LEFT, launch, until
from desk import TOKEN, WIDE, Corpusd, Desk, equal, holds
from documents import MARKUP
from search_engine import SearchEngine

SETTINGS = """
server.admin_tokens = ["{token}"]
schedule.rescan = "0 3 * * *"
jobs.workers = 1

[web]
provider = "searxng"
provider_url = "{search_engine}"
allowed_addresses = ["127.0.0.1/32"]
only_hosts = ["127.0.0.1"]
query_interval_ms = 0
host_interval_ms = 0
timeout_seconds = 300
"""
ESSAY = "giving-ground.txt"
QUOTED = "[data-split=quotedAndCited] input"


def sign_in(desk: Desk) -> None:
    desk.visit("/queue")
    desk.look("sign-in")
    desk.browser.type("[name=token]", TOKEN + ENTER)
    holds(desk.browser.text(".empty"), "Nothing is waiting")


def tour(desk: Desk, state: str) -> None:
    archive = ("archive", "archive/writers", "archive/duplicates", "archive/failed")
    for path in ("", "reports", "queue", *archive, "why", "history", "index"):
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
    holds(" ".join(browser.texts(".viewer .sentences")), "generous")
    shared = " ".join(browser.texts(".viewer mark"))
    equal(("supply of mud is" in shared, "generous" in shared), (True, False))
    holds(" ".join(browser.texts(".text .differs")), "plentiful")
    desk.look("passage", at=".text .chosen")
    desk.picture("report", 1180)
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
    browser.click(QUOTED)
    desk.agrees_with(desk.corpusd.check(ESSAY, "--set-aside-quoted"))
    equal(browser.text("[data-position]"), "3 passages")
    browser.click(QUOTED)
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
    for undo in (True, False):
        browser.click(".text mark")
        browser.click("[data-dismiss]")
        browser.wait("[data-dismissals] li")
        if undo:
            browser.click("[data-dismissals] .link")
            until("the first score", lambda: browser.text(".score strong") == before)
    after = browser.text(".score strong")
    equal(after != before, True)
    report = browser.evaluate("location.href")

    browser.click("[popovertarget=verdict]")
    browser.type("[name=note]", "Please name the source of paragraph five.")
    desk.post(f"{report}/verdict", verdict="2", note="Paragraph seven is disguised.", reviewer="desk 2")
    browser.click("#save")
    holds(browser.text("#verdict [data-problem]:not([hidden])"), "Paragraph seven is disguised.")
    desk.refused(409)
    desk.look("verdict")
    browser.click("#save")
    holds(browser.text(".notice.review .internal"), "Please name the source of paragraph five.")
    browser.wait(".report.live")
    equal((browser.text(".score strong"), len(browser.texts("[data-dismissals] li"))), (after, 1))
    holds(browser.text(".history"), "desk 2")
    browser.click(".history summary")
    browser.click(".menu summary")
    desk.look("reviewed")

    desk.visit("/reports")
    holds(browser.text(".empty"), "Nothing awaits a verdict")
    browser.type("[name=q]", "paragraph five" + ENTER)
    browser.wait("[value='paragraph five']")
    browser.click(".empty a")
    for wanted in (after, "Look-alike characters", f"{before} before dismissals", "Needs revision"):
        holds(browser.text("tbody tr"), wanted)


def nothing_typed_is_lost(desk: Desk) -> None:
    browser = desk.browser
    desk.visit("/")
    browser.type("[name=order]", "1700")
    browser.type("[name=text]", "Too few.")
    for name in ("original.txt", "hidden.html"):
        browser.type("#files", str(desk.corpusd.folder / name))
    browser.click("#picked li:last-child button")
    equal(browser.texts("#picked .name"), ["original.txt"])

    def refusal(wanted: str, status: int | str) -> None:
        browser.click("#check button.primary")
        until(wanted, lambda: wanted in browser.text("[data-problem]"))
        desk.refused(status)
        equal(browser.evaluate("[check.order.value, check.text.value]"), ["1700", "Too few."])

    cookies = browser.devtools("Network.getCookies")["cookies"]
    browser.devtools("Network.clearBrowserCookies")
    refusal("Your sign-in has ended", 401)
    desk.look("check-refused")
    browser.devtools("Network.setCookies", cookies=cookies)
    browser.devtools("Network.enable")
    browser.devtools("Network.setBlockedURLs", urls=["*/checks/*"])
    refusal("cannot be reached", "ERR_BLOCKED")
    browser.devtools("Network.setBlockedURLs", urls=[])
    equal(browser.texts("#picked .name"), ["original.txt"])
    refusal("See the 1 check sent", 400)
    equal(browser.texts("#picked .name"), [])


def an_upload_is_not_left_behind(desk: Desk) -> None:
    browser = desk.browser
    desk.visit("/")
    asks_first = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    equal(browser.evaluate(asks_first), False)
    # The upload waits until the test lets it go, as on a slow line.
    browser.evaluate("(send => fetch = (...all) => new Promise(go => window.go = go).then(() => send(...all)))(fetch)")
    browser.type("#files", str(desk.corpusd.folder / "original.txt"))
    browser.click("#check button.primary")
    holds(browser.text("#progress"), "Sending 1 of 1")
    equal(browser.evaluate(asks_first), True)
    browser.type("[name=text]", "Pasted meanwhile.")
    browser.evaluate("go()")
    holds(browser.text("[data-problem]:not([hidden])"), "not sent yet")
    equal((browser.evaluate("check.text.value"), browser.texts("#picked li")), ("Pasted meanwhile.", []))


def a_file_saved_in_another_format_is_read(desk: Desk) -> None:
    order = desk.corpusd.folder / "archive/w-52/1602"
    documents.write(order / "final.pdf", ["%PDF-1.7 cut off"])
    desk.corpusd.run("ingest", "archive", status=1)
    desk.visit("/archive/failed")
    (order / "final.pdf").unlink()
    documents.write(order / "final.txt", ["Oyster beds once lined the whole of the northern shore of this estuary."])
    desk.browser.click("#retry")
    holds(desk.browser.text(".retried"), "1 file left this list, and 1 document entered the archive")
    desk.visit("/archive?q=oyster")
    holds(desk.browser.text(".list a"), "1602/final.txt")


def paste_and_upload_several(desk: Desk) -> None:
    browser = desk.browser
    desk.visit("/")
    browser.type("[name=text]", documents.COSTS)
    browser.click("#check button.primary")
    equal(browser.text(".score strong"), "100%")
    desk.upload("original.txt", "cut-off.pdf", "batch.zip")
    holds(browser.text("#live:not([data-live]) .tally"), "5 documents")
    desk.look("batch")
    links = dict(browser.evaluate("[...document.querySelectorAll('td a')].map(a => [a.textContent, a.href])"))
    links["batch.zip"] = links[f"batch.zip/{ESSAY}"].split("?")[0]
    for name, wanted in (("original.txt", "No reused text"), ("cut-off.pdf", "Not checked"), ("batch.zip", ESSAY)):
        browser.open(links[name])
        holds(browser.text("main"), wanted)
        desk.look(f"report-{Path(name).stem}")


def a_verdict_leads_on(desk: Desk) -> None:
    browser = desk.browser
    desk.visit("/reports?sort=highest")
    desk.picture("work-list", 760)
    first, second = browser.texts("td a.name")[:2]
    browser.click("td a.name")
    browser.wait(".report.live")
    equal(browser.text("h1"), first)
    browser.click("[popovertarget=verdict]")
    browser.click("[name=verdict][value='3']")
    browser.click("#verdict .primary")
    until("the next report", lambda: browser.texts("h1") == [second])
    browser.click(".text mark")
    browser.click(".viewer h3 a")
    holds(browser.text(".stored mark"), "A salt marsh takes the force")
    browser.click(".heading .facts a")
    browser.wait("form.roles")
    desk.look("order")


def the_queue_is_live(desk: Desk) -> None:
    browser = desk.browser
    desk.upload("original.txt", web=True)
    until("the web stage", lambda: browser.texts("#live h2") == ["Searching the web…"])
    desk.look("running")
    report = browser.evaluate("location.href")
    desk.upload(ESSAY, "hidden.html")
    browser.wait("#live")
    desk.visit("/queue")
    equal(browser.texts("#live .table:nth-child(2) td:nth-child(2)"), ["Running", "Next", "Number 2"])
    desk.look("queue-busy")
    desk.upload("cut-off.pdf")
    browser.click("#cancel")
    until("the cancelled check", lambda: "Cancelled" in browser.texts("#live td .tag"))
    browser.click("#live > .table:last-child a")
    equal((browser.text(".empty h2"), browser.text("#recheck")), ("Cancelled", "Check again"))
    desk.look("cancelled")
    desk.visit("/queue")
    desk.search_engine.may_answer.set()
    holds(browser.text("#live .empty"), "Nothing is waiting")

    browser.open(browser.evaluate("[...document.links].find(a => a.textContent == 'hidden.html').href"))
    browser.click("[data-flag]")
    holds(browser.text(".shown.concealed"), "padding")
    desk.look("hidden-text")
    desk.upload("mostly-brief.txt")
    browser.wait(".report.live")
    browser.click("[data-flag='8']")
    holds(browser.text(".text .shown"), "Discuss whether")
    browser.open(report)
    browser.press("n")
    equal(browser.text(".viewer h3 a[href]"), f"{desk.search_engine.url}/article")
    holds(browser.text(".viewer .facts"), "Web page, fetched")
    desk.look("web-source")


def a_failed_web_search_is_no_clean_result(desk: Desk) -> None:
    desk.search_engine.over_quota = True
    desk.upload("original.txt", web=True)
    equal(desk.browser.text(".score strong"), "Incomplete")
    holds(desk.browser.text(".report .notice.bad"), "quota")
    desk.look("web-not-checked")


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
    browser.wait(".stored mark")
    holds(browser.text(".document .text"), documents.SEDIMENT)
    desk.look("document")
    browser.click(".actions .button")
    browser.type("[name=text]", "Tides leave silt behind them, as everybody who lives beside an estuary knows.")
    browser.click("form.card .primary")
    equal(browser.text("#answer h2"), "The two share too little")
    desk.look("why-answer")


def ask_about_a_reports_own_sentence(desk: Desk) -> None:
    browser = desk.browser
    desk.upload(ESSAY)
    browser.wait(".report.live")
    browser.evaluate("getSelection().selectAllChildren(document.querySelector('.text .given').parentNode)")
    until("the selection", lambda: browser.evaluate("document.querySelector('#why-not [name=text]').value"))
    browser.click("#why-not button")
    holds(browser.text("#why textarea"), documents.BRIEF)
    browser.type("[name=document]", "brief.txt" + ENTER)
    equal(browser.text("#answer h2"), "It matches, but is set aside")


def writers_and_duplicates(desk: Desk) -> None:
    browser = desk.browser
    desk.visit("/archive/writers")
    browser.click("#update")
    until("the update", lambda: browser.texts("td a.name") and not browser.texts("#live, #update"))
    browser.click("td a.name")
    browser.wait(".months rect")
    desk.look("writer-page")
    desk.picture("writer", 700)
    desk.visit("/archive/duplicates")
    browser.click(".compare")
    browser.wait("#differences")
    desk.look("compare")


def reindex(desk: Desk) -> None:
    desk.visit("/index")
    generation = int(desk.browser.text("#generation"))
    desk.browser.click("#rebuild")
    until("the next generation", lambda: desk.browser.texts("#generation") == [str(generation + 1)])
    holds(desk.browser.text("#ending"), "The rebuild is done")


def a_signed_link_opens_a_live_report(desk: Desk) -> None:
    desk.upload(ESSAY)
    desk.browser.wait(".report.live")
    desk.visit(desk.signed_link(desk.browser.evaluate("location.pathname").split("/")[-1]))
    desk.browser.wait(".report.live")
    equal(desk.browser.evaluate("getComputedStyle(document.querySelector('.toolbar')).position"), "sticky")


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
    equal(0 < browser.evaluate("document.querySelector('.viewer').getBoundingClientRect().top") < WIDE[1], True)
    desk.look("long", at=".text .chosen")

    # Printed for the reader, and never asserted: a busy machine must fail no test.
    opening = browser.evaluate("(t => t.domComplete - t.responseEnd)(performance.getEntriesByType('navigation')[0])")
    timed = """new Promise(done => { const start = performance.now(); document.querySelector(arguments[0]).click();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))); })"""
    step, switch = (browser.evaluate(timed, control) for control in ("[data-step='-1']", QUOTED))
    print(f"     {passages:,} passages: opening {opening:.0f} ms, a step {step:.0f} ms, a filter {switch:.0f} ms")
    browser.click("[data-split=quotedOnly] input")
    desk.agrees_with(desk.corpusd.check("thesis.txt", "--set-aside-quoted"))


def a_report_outlives_its_source_and_its_submission(desk: Desk) -> None:
    browser = desk.browser
    desk.visit("/")
    browser.type("[name=order]", "1620")
    browser.type("#files", str(desk.corpusd.folder / ESSAY))
    browser.click("#check button.primary")
    browser.wait(".report.live")
    report, score = browser.evaluate("location.href"), browser.text(".score strong")
    for order, gone in (("1175", "supply of mud is generous"), ("1620", "The physical case")):
        holds(browser.text("main"), gone)
        desk.corpusd.run("delete", "--order", order)
        browser.open(report)
        browser.press("n")
        browser.press("n")
        desk.look(f"deleted-{order}")
        equal((browser.text("[data-position]"), browser.text(".viewer h3")), ("2 of 4", "A deleted document"))
        holds(" ".join(browser.texts(".notice")), "deleted after this check")
        equal((browser.text(".score strong"), gone in browser.text("main")), (score, False))
    desk.corpusd.run("ingest", "archive", "--restore-deleted", status=1)


# Each step goes on from where the one before it left the browser and the daemon.
STEPS: list[Callable[[Desk], None]] = [
    sign_in,
    empty_pages,
    upload_and_choose_passages,
    filters_give_the_daemons_score,
    dismiss_and_record_a_verdict,
    nothing_typed_is_lost,
    an_upload_is_not_left_behind,
    a_file_saved_in_another_format_is_read,
    paste_and_upload_several,
    a_verdict_leads_on,
    the_queue_is_live,
    a_failed_web_search_is_no_clean_result,
    markup_stays_text,
    search_and_explain,
    ask_about_a_reports_own_sentence,
    writers_and_duplicates,
    reindex,
    a_signed_link_opens_a_live_report,
    full_pages,
    files_stand_alone,
    a_report_outlives_its_source_and_its_submission,
    *revising.STEPS,
    *finding.STEPS,
    a_long_report_stays_usable,
    *routine.STEPS,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="the corpusd binary")
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER", help="save every page, wide and narrow")
    parser.add_argument("--only", nargs="+", metavar="STEP", help="run these steps, or those of these files")
    arguments = parser.parse_args()
    names = {step: {step.__name__, step.__module__} for step in STEPS}
    if unknown := set(arguments.only or []).difference(*names.values()):
        parser.error(f"no step or file of steps is named {', '.join(sorted(unknown))}")
    steps = [step for step in STEPS if not arguments.only or step in STEPS[:2] or names[step] & set(arguments.only)]
    if arguments.screenshots:
        arguments.screenshots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="corpusd-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        documents.write_small(folder)
        search_engine = SearchEngine((folder / "original.txt").read_text().split("\n\n")[1])
        (folder / "settings.toml").write_text(SETTINGS.format(token=TOKEN, search_engine=search_engine.url))
        corpusd = Corpusd(arguments.binary.resolve(), folder)
        with (
            corpusd.serve() as direct,
            nginx.in_front_of(direct, folder) as (url, grpc),
            launch(folder / "profile") as browser,
        ):
            os.environ["CORPUSD_TOKEN"] = TOKEN
            subprocess.run([corpusd.binary, "status", "--remote", grpc], stdout=subprocess.DEVNULL, check=True)
            browser.resize(*WIDE)
            desk = Desk(browser, corpusd, url, search_engine, arguments.screenshots)
            for step in steps:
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
