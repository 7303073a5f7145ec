"""Writes the archive and the submissions that the browser test uses."""

from __future__ import annotations

import html
import os
import random
import zipfile
from pathlib import Path

MARKUP = "\"'><img src=x onerror=alert(1)><svg onload=alert(2)>&amp;"
LONG_PASSAGES = 2000
LONG_SOURCES = 100

MARSH = (
    "A salt marsh takes the force out of a wave long before it reaches the sea wall, because every stem bends and "
    "drags on the water that passes it. Measurements behind a belt of cordgrass eighty metres wide showed waves "
    "losing more than half of their height, even during a winter surge."
)
SEDIMENT = (
    "The marsh also builds itself upwards. Each tide leaves a film of silt among the roots, and where the supply of "
    "mud is generous the surface rises as quickly as the sea does. Concrete offers nothing comparable, since a wall "
    "begins to decay on the day that it is finished."
)
SEDIMENT_EDITED = (
    "The marsh also builds itself upwards. Every tide leaves a thin film of silt among the roots, and where the "
    "supply of mud is plentiful the surface rises as fast as the sea does. Concrete offers nothing similar, since a "
    "wall starts to decay on the day that it is completed."
)
FARMERS = (
    "no farmer who has spent forty years draining a field will cheerfully watch an engineer cut a hole in the bank "
    "and invite the tide back across it"
)
COSTS = (
    "Councils usually compare the two options over thirty years, which flatters the wall, because its most "
    "expensive repairs fall due shortly after the period of the calculation has ended."
)
BRIEF = (
    "Discuss whether managed realignment should replace hard defences on low coasts. Refer to at least two "
    "schemes, weigh the interests of residents and landowners, and keep within two thousand words."
)
ESSAY = [
    "Giving ground: should low coasts retreat?",
    BRIEF,
    (
        "For two centuries the answer to a rising tide was a higher wall. That answer is becoming hard to afford, and "
        "several estuaries have now tried its opposite. This essay asks what they gained, and who paid for it."
    ),
    f"The physical case is the easiest to make. {MARSH} A lower and cheaper bank can then stand behind it.",
    SEDIMENT_EDITED,
    (
        f"People are harder to persuade than waves. As one survey put it, “{FARMERS}” (Estuary Review, 2019). "
        "Compensation helps, although it seldom covers what a family feels that it has lost."
    ),
    f"Money confuses the debate further. {COSTS.replace('o', chr(0x43E), 5).replace('ll', 'l' + chr(0x200B) + 'l')}",
    (
        "Retreat will not suit a town, a port or a power station. Along empty farmland, however, it deserves to be the "
        "first proposal on the table, provided that those who give up their land are treated as partners."
    ),
]


def prose(chance: random.Random, words: int) -> str:
    """A sentence of real function words between made-up ones, which shares no phrase with any other."""
    glue = ["the", "of", "and", "with", "in", "a", "for", "to", "that", "from", "on", "was"]
    consonants, vowels = "bcdfghlmnprstvw", "aeiou"

    def word() -> str:
        return "".join(chance.choice(letters) for letters in (consonants, vowels) * 3) + chance.choice("nmtk")

    return " ".join(chance.choice(glue) if place % 3 == 0 else word() for place in range(words)).capitalize() + "."


def write(path: Path, paragraphs: list[str], day: int = 0) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
    os.utime(path, (1_680_000_000 + day * 86_400,) * 2)


def write_small(folder: Path) -> None:
    """`archive`, `briefs`, and submissions with every kind of finding, with none, and full of markup."""
    defences = [
        "Engineers once treated the mud in front of an embankment as waste ground. Flume experiments changed that.",
        f"{MARSH} The effect is strongest in late summer, when the plants stand tallest.",
        "None of this is free. Grazing must be controlled, and creeks have to be kept open by hand or by machine.",
    ]
    archive = folder / "archive"
    write(archive / "w-17/1042/coastal-defences.txt", defences)
    write(archive / "w-23/1388/final.txt", defences, day=140)
    before = "Sea level in the estuary has risen by a hand's breadth within living memory, yet the saltings remain."
    after = "Starve the river of sediment with a dam, though, and the advantage disappears within a decade."
    write(archive / "w-08/1175/estuary-report.txt", [before, SEDIMENT, after], day=61)
    write(archive / "w-31/1260/land-use.txt", [f"The interviews agreed on one point: {FARMERS}.", after], day=95)
    write(archive / "w-40/1511/appraisal.txt", ["Discount rates decide more schemes than storms do.", COSTS], day=230)
    for month, reused in enumerate(([], [defences[2]], [], [defences[0], defences[2]], [defences[2]])):
        own = [prose(random.Random(f"{month} {place}"), 30) for place in range(3)]
        write(archive / f"w-23/{1400 + month}/final.txt", own + reused, day=175 + 31 * month)
    write(folder / "briefs/brief.txt", [BRIEF])
    write(folder / "giving-ground.txt", ESSAY)
    write(
        folder / "mostly-brief.txt",
        [BRIEF, "That answer is becoming hard to afford, and estuaries have tried its opposite."],
    )

    padding = '<span style="color: white">white padding that no reader sees, put here to lower the score</span>'
    body = f"<h1>Soft defences</h1><p>{MARSH} {padding}</p><p>{ESSAY[-1]}</p>"
    references = "<h2>References</h2><p>Estuary Review (2019). Living with the tide. Estuary Review, 12(3), 40-52.</p>"
    write(folder / "hidden.html", [f"<!doctype html><html><body>{body}{references}</body></html>"])

    chance = random.Random(1)
    write(folder / "original.txt", [prose(chance, 40) for _ in range(5)])
    marked = [f"{prose(chance, 30)} </script></textarea>{MARKUP} {prose(chance, 30)}"]
    write(archive / MARKUP / MARKUP / f"{MARKUP}.txt", marked)
    write(folder / f"{MARKUP}.txt", marked)
    for cut in (archive / "w-08/1175/appendix.pdf", folder / "cut-off.pdf"):
        cut.write_bytes(b"%PDF-1.7\n1 0 obj")
    with zipfile.ZipFile(folder / "batch.zip", "w") as batch:
        for name in ("giving-ground.txt", "original.txt", "cut-off.pdf"):
            batch.write(folder / name, name)


def write_long(folder: Path) -> None:
    """`thesis.txt`, of about 300 pages, and its sources in `library`. Some passages are quoted, edited or shared."""
    chance = random.Random(2)
    sources: list[list[str]] = [[] for _ in range(LONG_SOURCES)]
    thesis = []
    for place in range(LONG_PASSAGES):
        first, second = prose(chance, chance.randint(14, 20)), prose(chance, chance.randint(8, 14))
        sources[place % LONG_SOURCES] += [f"{first} {second}", prose(chance, 60)]
        if place % 7 == 0:
            sources[(place + 50) % LONG_SOURCES] += [first, prose(chance, 60)]
        if place % 5 == 0:
            words = second.split()
            second = " ".join([*words[:4], "otherwise", *words[5:]])
        copied = f"“{first} {second}”" if place % 4 == 0 else f"{first} {second}"
        thesis.append(f"{prose(chance, 24)} {copied}")
    for number, paragraphs in enumerate(sources):
        write(folder / f"library/{3000 + number}/final.txt", paragraphs, day=number)
    write(folder / "thesis.txt", thesis)


def essay(name: str) -> list[str]:
    """The paragraphs of one of the essays on a set reading that the tests of match quality use."""
    path = Path(__file__).parents[2] / f"tests/matching/quality/{name}.txt"
    return path.read_text(encoding="utf-8").strip().split("\n\n")


def write_class(folder: Path) -> None:
    """`class`, an archive of essays that overlap, and `patchwork.txt`, which takes from several of them."""
    for kind, first in (("honest", 6000), ("edited", 6100), ("reworded", 6200)):
        for number in (1, 2, 5):
            write(folder / f"class/{first + number}/essay.txt", essay(f"{kind}/{number}"), day=first // 100)
    write(
        folder / "patchwork.txt", [essay("honest/1")[0], *essay("edited/2"), essay("honest/7")[1], essay("honest/5")[2]]
    )


def write_docx(path: Path, paragraphs: list[str]) -> None:
    """With a table at the end."""
    word, package = (
        "http://schemas.openxmlformats.org/wordprocessingml/2006",
        "http://schemas.openxmlformats.org/package/2006",
    )
    blocks = [f"<w:p><w:r><w:t>{html.escape(text)}</w:t></w:r></w:p>" for text in [*paragraphs, "Yield by year"]]
    body = "".join(blocks[:-1]) + f"<w:tbl><w:tr><w:tc>{blocks[-1]}</w:tc></w:tr></w:tbl><w:p/>"
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    link = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
    with zipfile.ZipFile(path, "w") as file:
        file.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{package}/content-types"><Override PartName="/word/document.xml" ContentType="{kind}"/>'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>',
        )
        file.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{package}/relationships"><Relationship Id="a" Type="{link}" '
            'Target="word/document.xml"/></Relationships>',
        )
        file.writestr("word/document.xml", f'<w:document xmlns:w="{word}/main"><w:body>{body}</w:body></w:document>')
