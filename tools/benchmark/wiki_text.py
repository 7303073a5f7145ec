#!/usr/bin/env python3
"""Compares the text that corpusd takes from a MediaWiki dump with what MediaWiki renders from it."""

import argparse
import bz2
import json
import re
import subprocess
import tempfile
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

BREAK = "\0"
MARKUP = re.compile(
    r"\{\{|\}\}|\[\[|\]\]|'''?'|\{\||\|\}|</?[a-z]+\b[^<>]*>|&#?\w+;|^=.*=$|__[A-Z]+__|\[https?:", re.MULTILINE
)
UNCLOSED = ("br", "hr", "img", "wbr", "link", "meta", "input")
BLOCKS = ("p", "li", "dd", "dt", "div", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
RENDER = """<?php
require_once getenv('MW_INSTALL_PATH') . '/maintenance/Maintenance.php';
class Render extends Maintenance {
    public function execute() {
        $factory = MediaWiki\\MediaWikiServices::getInstance()->getParserFactory();
        while ($page = json_decode(fgets(STDIN) ?: 'null')) {
            $output = $factory->create()->parse($page[1], Title::newFromText($page[0]), ParserOptions::newFromAnon());
            echo json_encode($output->getText(['allowTOC' => false, 'enableSectionEditLinks' => false])), "\\n";
        }
    }
}
$maintClass = Render::class;
require_once RUN_MAINTENANCE_IF_MAIN;
"""


class Page(HTMLParser):
    """A page's paragraphs, and all its text. Notes are left out, and no trigram spans a missing template or a formula."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.open: list[str] = []
        self.paragraphs: list[str] = []
        self.everything: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = {name: value or "" for name, value in attrs}
        if tag == "sup" and "reference" in named.get("class", ""):
            tag = "unseen"
        elif named.get("title", "").startswith(("Template:", "File:")) or "mwe-math" in named.get("class", ""):
            self.handle_data(BREAK)
            tag = "unseen"
        elif tag in BLOCKS or tag == "br":
            self.handle_data(" " if tag == "br" else BREAK)
        if tag == "p":
            self.paragraphs.append(BREAK)
        if tag not in UNCLOSED:
            self.open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag not in UNCLOSED and self.open:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        if "unseen" not in self.open:
            self.everything.append(data)
            if "p" in self.open:
                self.paragraphs.append(data)


def trigrams(text: str, separator: str) -> Counter[tuple[str, ...]]:
    pieces = (re.findall(r"\w+", piece.lower()) for piece in text.split(separator))
    return Counter(tuple(words[at : at + 3]) for words in pieces for at in range(len(words) - 2))


def sources(dump: Path) -> dict[str, str]:
    with bz2.open(dump) as xml:
        pages = ElementTree.parse(xml).getroot().iterfind("{*}page")
    articles = (page for page in pages if page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None)
    return {page.findtext("{*}title", ""): page.findtext("{*}revision/{*}text", "") for page in articles}


def render(pages: dict[str, str], mediawiki: Path, scratch: Path) -> list[str]:
    settings, script = scratch / "LocalSettings.php", scratch / "render.php"
    environment = {"PATH": "/usr/bin:/bin", "MW_INSTALL_PATH": str(mediawiki), "MW_CONFIG_FILE": str(settings)}
    database = ["--dbtype=sqlite", f"--dbpath={scratch}", f"--confpath={scratch}", "--extensions=Cite,ParserFunctions"]
    install = [
        "php",
        str(mediawiki / "maintenance/install.php"),
        *database,
        f"--pass={scratch.name}-wiki",
        "W",
        "Admin",
    ]
    subprocess.run(install, env=environment, check=True, stdout=subprocess.DEVNULL)
    with settings.open("a") as file:
        file.write("\n$wgUseInstantCommons = false;\n$wgPingback = false;\n")
    script.write_text(RENDER)
    lines = "".join(json.dumps(page) + "\n" for page in pages.items()).encode()
    done = subprocess.run(["php", script], input=lines, env=environment, check=True, stdout=subprocess.PIPE)
    return [json.loads(line) for line in done.stdout.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path, help="a small .xml.bz2")
    parser.add_argument("--bin", type=Path, default=Path("target/release/corpusd"))
    parser.add_argument("--mediawiki", type=Path, default=Path("/usr/share/mediawiki"))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="compare only every Nth article")
    args = parser.parse_args()
    pages = dict(list(sources(args.dump).items())[:: args.every])
    with tempfile.TemporaryDirectory() as scratch:
        rendered = render(pages, args.mediawiki, Path(scratch))
        data = ["--data", f"{scratch}/data"]
        subprocess.run([args.bin, "library", "add", "wiki", args.dump, *data], check=True)
        lines = subprocess.check_output([args.bin, "library", "export", "wiki", *data]).splitlines()
    texts = {row["title"]: row["text"] for row in map(json.loads, lines)}
    totals: Counter[str] = Counter()
    for title, html in zip(pages, rendered, strict=True):
        page, text = Page(html), texts.get(title, "")
        prose, shown = (trigrams("".join(parts), BREAK) for parts in (page.paragraphs, page.everything))
        own, markup = trigrams(text, "\n\n"), MARKUP.findall(text)
        kept = (prose & own).total()
        totals.update(prose=prose.total(), kept=kept, own=own.total(), shown=(own & shown).total(), markup=len(markup))
        if kept < 0.95 * prose.total() or markup:
            print(f"{title}: {kept} of {prose.total()} trigrams; markup: {markup[:5]}")
    print(f"{len(pages)} articles")
    print(f"of the trigrams of MediaWiki's paragraphs, corpusd has  {totals['kept'] / totals['prose']:.4f}")
    print(f"of corpusd's trigrams, MediaWiki shows                  {totals['shown'] / totals['own']:.4f}")
    print(f"places that look like markup                            {totals['markup']}")


if __name__ == "__main__":
    main()
