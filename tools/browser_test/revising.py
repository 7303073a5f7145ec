"""Steps that take a delivery through its rounds, and hold the score to the highlights."""

from __future__ import annotations

import io
import json
import random
import zipfile
from collections.abc import Callable

import documents
from chromium import BACKSPACE, ENTER, until
from desk import TOKEN, Desk, equal, holds

HIGHLIGHTED = """[...document.querySelectorAll('.text > p')].map(p => [...p.childNodes]
    .map(e => e.matches?.('mark:not(.off, .dismissed)') ? e.textContent : ' ').join('')).join(' ')"""


def open_passage(desk: Desk, words: str) -> None:
    script = "[...document.querySelectorAll('.text mark')].find(e => e.textContent.includes(arguments[0])).click()"
    desk.browser.evaluate(script, words)


def from_delivery_to_accepted_revision(desk: Desk) -> None:
    browser, folder = desk.browser, desk.corpusd.folder
    own = [documents.ESSAY[2], documents.ESSAY[-1], "Dredging is the other half of the story, and the less studied."]
    documents.write_docx(
        folder / "draft.docx", [own[0], documents.MARSH, own[1], documents.COSTS, own[2], documents.SEDIMENT]
    )
    desk.upload("draft.docx", order="5110")
    first = desk.report()
    open_passage(desk, "A salt marsh")
    browser.double_click("[data-dismiss]")
    browser.wait("[data-dismissals] li")
    open_passage(desk, "Councils")
    browser.click(".add-note")
    browser.type(".passage-note textarea", "Use figures of your own.")
    desk.look("passage-note", at=".text .chosen")
    browser.click(".passage-note .primary")
    holds(browser.text(".viewer .for-writer:not([hidden])"), "figures of your own")
    equal(len(browser.texts("[data-dismissals] li")), 1)

    browser.press("v")
    browser.click("[name=verdict][value='2']")
    browser.type("[name=writer_note]", "Two paragraphs are not yours.")
    browser.type("[name=note]", "The second time this month.")
    browser.type("[name=reviewer]", "desk 1" + ENTER)
    holds(browser.text(".notice.review"), "Needs revision")
    copy = zipfile.ZipFile(io.BytesIO(desk.download(f"{first}/file?format=docx&for=writer")))
    body, comments = (copy.read(f"word/{part}.xml").decode() for part in ("document", "comments"))
    equal(("<w:tbl>" in body, body.count("<w:highlight"), "second time" in comments), (True, 2, False))
    for wanted in ("Write it afresh", "figures of your own", "not yours"):
        holds(comments, wanted)

    afresh = "Local authorities weigh both plans across three decades, a horizon that hides what a barrier later costs."
    quoted = f"“{documents.SEDIMENT}” (Estuary Review, 2019)."
    added = f"It is true that {documents.FARMERS}."
    documents.write_docx(
        folder / "revised.docx", [own[0], documents.MARSH, own[1], afresh, own[2], quoted, own[2][:30], added]
    )
    holds(browser.evaluate("document.querySelector('#revise').href"), first.split("/")[-1])
    desk.visit("/")
    browser.type("[name=order]", "#5110")
    holds(browser.text("#revision:not([hidden])"), "draft.docx")
    browser.type("#files", str(folder / "revised.docx"))
    desk.look("check-revision")
    browser.click("#check button.primary")
    second = desk.report()
    holds(browser.text(".follow-ups summary"), "1 reworded, 1 now attributed, 1 dismissed")
    for wanted in (documents.COSTS[:40], afresh[:-1], "No longer matches"):
        holds(browser.text("[data-state=Reworded]"), wanted)
    equal(len(browser.texts("[data-dismissals] li")), 1)
    holds(browser.text(".passage:has(.new)"), "no farmer")
    desk.look("revision", at=".rechecked")

    browser.click(".rounds a")
    holds(browser.text(".rounds.warn"), "Superseded")
    desk.look("superseded")
    browser.click(".rounds > a")
    until("the revision", lambda: desk.report() == second)
    browser.press("v")
    browser.click("[name=verdict][value='1']")
    browser.click("#save")
    holds(browser.text(".notice.review"), "Accepted")
    desk.visit("/reports?order=5110&show=awaiting")
    holds(browser.text(".empty"), "No report fits")


def a_colleagues_work_is_seen_before_a_verdict(desk: Desk) -> None:
    browser = desk.browser
    desk.upload("giving-ground.txt")
    report, before = desk.report(), browser.text(".score strong")
    desk.post(f"{report}/dismissed", dismiss=browser.evaluate("document.querySelector('.passage').dataset.id"))
    browser.press("v")
    browser.click("[name=verdict][value='3']")
    browser.click("#save")
    holds(browser.text("#verdict [data-problem]:not([hidden])"), "changed the score")
    desk.refused(409)
    equal(browser.text(".score strong") != before, True)
    browser.type("[name=reviewer]", " of the night shift" + ENTER)
    holds(browser.text(".notice.review"), "night shift")

    browser.click(".masthead form button")
    browser.type("[name=token]", TOKEN + ENTER)
    browser.wait("#check")
    browser.open(report)
    desk.report()
    equal(browser.evaluate("document.querySelector('[name=reviewer]').value"), "")


def the_words_that_count_are_the_words_that_are_highlighted(desk: Desk) -> None:
    browser, chance = desk.browser, random.Random(3)
    documents.write_class(desk.corpusd.folder)
    desk.corpusd.run("ingest", "class")
    desk.upload("patchwork.txt")
    desk.report()
    desk.agrees_with(desk.corpusd.check("patchwork.txt"))
    switches = len(browser.texts("[data-count], [data-credit]"))
    for turn in range(12):
        browser.evaluate(
            "document.querySelectorAll('[data-count], [data-credit]')[arguments[0]].click()", chance.randrange(switches)
        )
        browser.type("[data-shortest]", BACKSPACE * 3 + str(chance.choice([0, 15, 60])))
        if turn % 4 == 0 and browser.texts(".text mark:not(.off, .dismissed)"):
            browser.evaluate("document.querySelector('.text mark:not(.off, .dismissed)').click()")
            browser.click("[data-dismiss]")
            browser.wait(".viewer [data-dismissed]")
        meaning, highlighted = browser.text(".meaning"), browser.evaluate(HIGHLIGHTED)
        counted = 0 if meaning.startswith("Every match") else int(meaning.split()[0])
        # The daemon's own count of the highlighted words, with enough others to be a text.
        documents.write(desk.corpusd.folder / "highlighted.txt", [highlighted, "one " * 20])
        words = desk.corpusd.run("compare", "highlighted.txt", "highlighted.txt", "--json")
        equal((counted, " 0 sources" in meaning), (json.loads(words)["words"]["total"] - 20, False))
        if turn % 3 == 2:
            browser.evaluate(
                "document.querySelectorAll(':is([data-count], [data-credit]):not(:checked)').forEach(e => e.click())"
            )


STEPS: list[Callable[[Desk], None]] = [
    from_delivery_to_accepted_revision,
    a_colleagues_work_is_seen_before_a_verdict,
    the_words_that_count_are_the_words_that_are_highlighted,
]
