"""The firm's routine: linked orders, ignored texts, accepting many reports, a writer's evidence and the week."""

from __future__ import annotations

import random

from chromium import until
from desk import Desk, equal, holds


def prose(seed: int, sentences: int) -> str:
    """Made-up words between real ones, which share no phrase with another seed's."""
    rng = random.Random(seed)

    def word() -> str:
        return "".join(rng.choice("bcdfglmnprst") + rng.choice("aeiou") for _ in range(3))

    def sentence() -> str:
        return " ".join(f"{rng.choice(['the', 'of', 'with', 'and', 'in'])} {word()}" for _ in range(9)).capitalize()

    return ". ".join(sentence() for _ in range(sentences)) + "."


NOTICE, CHAPTER = prose(1, 3), prose(2, 8)


def paste(desk: Desk, text: str, order: str) -> None:
    desk.visit("/")
    desk.browser.evaluate("document.querySelector('[name=text]').value = arguments[0]", text)
    desk.browser.type("[name=order]", order)
    desk.browser.click("#check button.primary")
    desk.browser.wait(".report")


def a_writer_leads_to_the_evidence(desk: Desk) -> None:
    browser, rows = desk.browser, ["order,writer,customer,date"]
    for number, text in enumerate([CHAPTER, f"{prose(3, 8)}\n\n{CHAPTER}", prose(4, 8)], 1):
        folder = desk.corpusd.folder / "routine" / f"R{number}"
        folder.mkdir(parents=True)
        (folder / "final.txt").write_text(f"{text}\n\n{prose(10 + number, 2)}\n\n{NOTICE}")
        rows.append(f"R{number},w-routine,C{number},2024-0{number}-01")
    (desk.corpusd.folder / "routine.csv").write_text("\n".join([*rows, "R9,w-routine,C3,2024-09-01"]))
    desk.corpusd.run("ingest", "routine", "--manifest", "routine.csv")
    desk.visit("/archive/writer?id=w-routine")
    browser.click("#update")
    until("the reused orders", lambda: browser.texts("#reuse a.name") == ["Order R2", "Order R3"])
    desk.look("writer-evidence")
    browser.click("#reuse .evidence")
    holds(browser.text(".report .sources"), "R1/final.txt")
    desk.visit("/archive/order?id=R2")
    desk.look("order-reuse")
    browser.click("#reuse a.name")
    browser.wait(".text.stored")
    desk.look("document-reuse")
    browser.click(".check-stored")
    browser.wait(".report .sources")


def a_customers_orders_are_linked_and_boilerplate_is_ignored(desk: Desk) -> None:
    browser = desk.browser
    paste(desk, f"{prose(4, 8)}\n\n{prose(5, 8)}", "R9")
    desk.look("same-customer")
    browser.click(".link-order")
    until("the linked check", lambda: browser.texts(".score [data-score]") == ["0%"])

    desk.visit("/archive/ignored")
    holds(browser.text("#suggested"), NOTICE[:40])
    desk.look("suggested")
    paste(desk, f"{prose(6, 8)}\n\n{NOTICE}", "R10")
    browser.wait(".report.live")
    browser.press("n")
    browser.click("[data-viewer] .ignore")
    browser.click("#toast a")
    holds(browser.text("#ignored"), NOTICE[:40])
    desk.look("ignored")
    browser.click("#ignored .undo")
    holds(browser.text(".empty"), "Nothing is ignored")


def ticked_reports_are_accepted_and_the_week_shows_it(desk: Desk) -> None:
    browser = desk.browser
    for seed in (7, 8):
        paste(desk, prose(seed, 8), "R20")
    desk.visit("/reports?show=awaiting&order=R20&most=5")
    desk.look("ticks")
    browser.click("#accept [name=all]")
    browser.click("#accept [name=accept]")
    equal(browser.text("#outcome"), "Accepted 2 reports.")
    desk.visit("/week")
    holds(browser.text("#writers"), "w-routine")
    browser.wait("#reviewers")
    desk.look("week")


STEPS = [
    a_writer_leads_to_the_evidence,
    a_customers_orders_are_linked_and_boilerplate_is_ignored,
    ticked_reports_are_accepted_and_the_week_shows_it,
]
