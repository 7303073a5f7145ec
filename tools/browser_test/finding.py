"""Steps in which a reviewer looks for things, and moves about by keyboard and on a phone."""

from __future__ import annotations

import zipfile
from collections.abc import Callable
from functools import partial

import documents
from chromium import DOWN, ENTER, until
from desk import NARROW, WIDE, Desk, equal, holds


def with_class(desk: Desk) -> None:
    documents.write_class(desk.corpusd.folder)
    desk.corpusd.run("ingest", "class")


def names_and_phrases_are_found(desk: Desk) -> None:
    browser = desk.browser
    with_class(desk)
    desk.visit("/reports")
    browser.type("[name=order]", "#610")
    until("the suggestions", lambda: browser.evaluate("[...document.querySelectorAll('datalist option')].length") == 3)
    browser.press(ENTER)
    equal(browser.text(".candidates a"), "6101")
    desk.look("candidates")
    desk.visit("/archive")
    browser.type("[name=q]", "Order 1175" + ENTER)
    holds(browser.text(".unreadable"), "appendix.pdf")
    browser.click(".named a")
    browser.wait("form.roles")
    holds(browser.text(".unreadable"), "Nothing can match it")
    desk.look("order-with-failed-file")

    phrase = " ".join(documents.essay("honest/1")[1].split()[2:4]).strip(".,")
    desk.visit("/archive")
    browser.type("[name=q]", f'"{phrase}"' + ENTER)
    holds(browser.text(".tally:not(:empty)"), f"Found in {len(browser.texts('.snippet'))} distinct")
    browser.click(".list a.name")
    browser.wait(".stored mark")
    equal({mark.lower() for mark in browser.texts(".stored mark")}, {phrase.lower()})


def why_not_found_tells_the_truth(desk: Desk) -> None:
    browser, own = desk.browser, documents.essay("honest/8")
    with_class(desk)
    documents.write(desk.corpusd.folder / "late.txt", [documents.essay("honest/5")[0], own[1]])
    desk.upload("late.txt")
    report = desk.report()
    browser.press("n")
    browser.press("d")
    browser.wait("[data-dismissals] li")
    documents.write(desk.corpusd.folder / "class/6008/essay.txt", own)
    desk.corpusd.run("ingest", "class")
    for paragraph, document, answer in ((0, "#6005", "was dismissed"), (1, "Order 6008", "came after this check")):
        browser.open(report)
        browser.evaluate(
            "getSelection().selectAllChildren(document.querySelectorAll('.text p')[arguments[0]])", paragraph
        )
        until("the selection", lambda: browser.evaluate("document.querySelector('#why-not [name=text]').value"))
        browser.click("#why-not button")
        browser.type("[name=document]", document + ENTER)
        holds(browser.text("#answer h2"), answer)
    browser.click("#recheck")
    holds(browser.text(".rechecked"), "1 new source")
    desk.visit("/why?document=1175")
    browser.type("[name=text]", documents.COSTS)
    browser.click("form.card .primary")
    holds(browser.text(".choose button"), "appendix.pdf")
    desk.look("why-choices")


def the_work_list_by_keyboard(desk: Desk) -> None:
    browser, folder = desk.browser, desk.corpusd.folder
    with zipfile.ZipFile(folder / "rows.zip", "w") as batch:
        for number in (3, 4, 6):
            batch.writestr(f"row-{number}.txt", "\n\n".join(documents.essay(f"honest/{number}")))
    desk.upload("rows.zip", "cut-off.pdf")
    holds(browser.text("#live:not([data-live]) .reason"), "damaged or cut off")
    desk.visit("/reports?q=row-&show=awaiting")
    equal(browser.text("#show-awaiting .tag"), "3")
    browser.evaluate("(window.stays = true, document.querySelector('[name=sort]').focus())")
    browser.press(DOWN)
    equal(browser.evaluate("[window.stays, document.activeElement.value]"), [True, "oldest"])
    browser.press(ENTER)
    until("the sorted list", lambda: browser.evaluate("!window.stays && document.activeElement.name == 'sort'"))

    # Two reports that are skipped do not lead back to each other.
    browser.click("td a.name")
    for number in (3, 4, 6):
        name = f"rows.zip/row-{number}.txt"
        until(name, partial(is_open, desk, name))
        browser.press("v")
        browser.type("[name=note]", "Later.")
        browser.click("#verdict .primary")
    browser.wait(".tabs")
    desk.visit("/history")
    holds(browser.text("tbody tr"), "Wrote a noteReport 3: rows.zip/row-6.txt")


def is_open(desk: Desk, name: str) -> bool:
    return desk.browser.texts(".report.live h1") == [name]


def every_changed_role_is_saved(desk: Desk) -> None:
    browser = desk.browser
    for name, number in (("one", 3), ("two", 4)):
        documents.write(desk.corpusd.folder / f"roles/6300/{name}.txt", documents.essay(f"honest/{number}"))
    desk.corpusd.run("ingest", "roles")
    desk.visit("/archive/order?id=6300")
    browser.evaluate("document.querySelectorAll('select').forEach(select => select.value = '2')")
    browser.click(".roles .primary")
    browser.wait(".notice.good")
    equal(browser.texts("option[selected]"), ["Attached material"] * 2)


def near_duplicates_show_their_differences(desk: Desk) -> None:
    browser = desk.browser
    text = [*documents.essay("recast/1"), *documents.essay("recast/2"), *documents.essay("recast/5")]
    documents.write(desk.corpusd.folder / "twins/6401/twin.txt", [*text, "It was cheap."])
    documents.write(desk.corpusd.folder / "twins/6402/twin.txt", [text[1], text[0], *text[2:], "It was dear."], day=1)
    desk.corpusd.run("ingest", "twins")
    desk.visit("/archive/duplicates")
    browser.evaluate(
        "[...document.querySelectorAll('li')].find(e => e.textContent.includes('6402/')).querySelector('.compare').click()"
    )
    equal(browser.text("#differences [data-position]"), "3 differences")
    equal(len(browser.texts("ins.moved")), 1)
    browser.press("p")
    equal(browser.texts(".chosen"), ["cheap.", "dear."])
    desk.look("differences", at=".chosen")


def stepping_keeps_the_place(desk: Desk) -> None:
    browser = desk.browser
    with_class(desk)
    documents.write(
        desk.corpusd.folder / "whole.txt", [*documents.essay("honest/1"), documents.ESSAY[-1], documents.COSTS]
    )
    desk.upload("whole.txt")
    desk.report()
    browser.resize(*NARROW)
    for key in "pp":
        browser.press(key)
        first_line = browser.evaluate("document.querySelector('.text .chosen').getClientRects()[0].top")
        top = browser.evaluate("document.querySelector('.toolbar').getBoundingClientRect().bottom")
        bottom = browser.evaluate("document.querySelector('.viewer').getBoundingClientRect().top")
        equal((top, first_line, bottom), tuple(sorted((top, first_line, bottom))))
    browser.resize(*WIDE)
    browser.click("[data-split=quotedOnly] input")
    place = browser.text("[data-position]")
    browser.click(".viewer h3 a")
    browser.wait(".stored")
    browser.post("/back")
    desk.report()
    equal((browser.text("[data-position]"), len(browser.texts("[data-credit]:not(:checked)"))), (place, 1))

    desk.upload("giving-ground.txt")
    browser.click("[data-flag='1']")
    equal(browser.evaluate("document.activeElement.textContent"), "Next place")
    browser.press(ENTER)
    holds(browser.text(".places [role=status]"), "2 of ")
    desk.look("flagged-places", at=".shown")


def a_pasted_link_is_refused(desk: Desk) -> None:
    desk.visit("/")
    desk.browser.type("[name=text]", "https://docs.example/document/d/1a-b_c/edit?usp=sharing")
    desk.browser.click("#check button.primary")
    holds(desk.browser.text("[data-problem]:not([hidden])"), "It is a link to a document")
    desk.refused(400)


STEPS: list[Callable[[Desk], None]] = [
    names_and_phrases_are_found,
    why_not_found_tells_the_truth,
    the_work_list_by_keyboard,
    every_changed_role_is_saved,
    near_duplicates_show_their_differences,
    stepping_keeps_the_place,
    a_pasted_link_is_refused,
]
