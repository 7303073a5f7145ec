#!/usr/bin/env python3
"""Measures how often a reused chart is a lead, and how often another chart from the same program is taken for it.

Needs matplotlib. Each archived DOCX has one chart of random data, on the same axes as the others of its kind. Each
chart is then sent again, rescaled and saved as JPEG at quality 60, and so are as many new charts.
"""

import argparse
import io
import json
import subprocess
import tempfile
import zipfile
from pathlib import Path
from random import Random

from matplotlib.figure import Figure
from PIL import Image

KINDS = ("line", "bar", "scatter", "pie")
SCALES = (0.5, 0.6, 0.75, 1.3)
PICTURE = '<w:drawing><wp:inline><wp:extent cx="4320000" cy="3240000"/><a:blip r:embed="a"/></wp:inline></w:drawing>'


def chart(kind: str, random: Random) -> Image.Image:
    figure = Figure()
    axes, values = figure.subplots(), [random.uniform(1, 9) for _ in range(12)]
    if kind == "line":
        axes.plot(values)
    elif kind == "bar":
        axes.bar(range(4), values[:4])
    elif kind == "scatter":
        axes.scatter(range(12), values)
    else:
        axes.pie(values[:4])
    if kind != "pie":
        axes.set_ylim(0, 10)
    axes.set_title("Results")
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return Image.open(file).convert("RGB")


def saved(picture: Image.Image, form: str, scale: float = 1) -> bytes:
    file = io.BytesIO()
    picture.resize((round(picture.width * scale), round(picture.height * scale))).save(file, form, quality=60)
    return file.getvalue()


def write_docx(path: Path, picture: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    words = " ".join(f"{path.parent.name}{path.stem}x{number}." for number in range(30))
    body = f"<w:p><w:r><w:t>{words}</w:t>{PICTURE}</w:r></w:p>"
    link = '<Relationships><Relationship Id="a" Type="urn:types/image" Target="picture"/></Relationships>'
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("[Content_Types].xml", "<Types/>")
        package.writestr("word/document.xml", f'<w:document xmlns:w="urn:w"><w:body>{body}</w:body></w:document>')
        package.writestr("word/_rels/document.xml.rels", link)
        package.writestr("word/picture", picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/corpusd", help="the corpusd binary")
    parser.add_argument("--charts", type=int, default=100, help="how many charts the archive holds")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    random, numbers = Random(args.seed), range(args.charts)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in numbers:
            old, new = (chart(KINDS[number % len(KINDS)], random) for _ in range(2))
            write_docx(folder / f"archive/{number}/final.docx", saved(old, "PNG"))
            write_docx(folder / f"reused/{number}.docx", saved(old, "JPEG", random.choice(SCALES)))
            write_docx(folder / f"new/{number}.docx", saved(new, "JPEG", random.choice(SCALES)))
        settings = ["--data", str(folder / "data"), "--set", "limits.ocr_seconds=0"]
        subprocess.run([args.bin, "ingest", folder / "archive", *settings], check=True, capture_output=True)

        def leads(group: str) -> list[list[str]]:
            """For each chart, the orders that are leads."""
            files = [folder / f"{group}/{number}.docx" for number in numbers]
            done = subprocess.run([args.bin, "check", "--json", *files, *settings], check=True, capture_output=True)
            found = (json.loads(line)["leads"] for line in done.stdout.splitlines())
            return [[lead["document"]["metadata"]["orderId"] for lead in own if lead["figures"]] for own in found]

        found = sum(str(number) in orders for number, orders in enumerate(leads("reused")))
        print(f"reused charts found: {found} of {args.charts}")
        print(f"new charts with a lead: {sum(map(bool, leads('new')))} of {args.charts}")


if __name__ == "__main__":
    main()
