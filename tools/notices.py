#!/usr/bin/env python3
"""Prints the notices of everything that the binary contains: tools/notices.py > docs/notices.txt"""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = "x86_64-unknown-linux-gnu"
NOTICE_FILE = re.compile(r"licen[sc]e|copying|notice|copyright", re.IGNORECASE)
RULE = "=" * 100


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def notice_files(crate: Path) -> list[Path]:
    """Those at the top, and those of the data and C libraries that a crate bundles one folder down."""
    files = [path for pattern in ("*", "*/*") for path in sorted(crate.glob(pattern)) if path.is_file()]
    return [path for path in files if NOTICE_FILE.match(path.name) and path.suffix != ".rs"]


def main() -> None:
    tree = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none", "--target", TARGET)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", TARGET))["packages"]
    names: list[str] = []
    texts: dict[str, tuple[str, list[str]]] = {}
    for package in sorted(packages, key=lambda package: (package["name"], package["version"])):
        if package["source"] and (package["name"], f"v{package['version']}") in linked:
            names.append(f"{package['name']} {package['version']}: {package['license'] or 'see its notice'}")
            files = notice_files(Path(package["manifest_path"]).parent)
            # Where a crate offers a choice, corpusd takes the MIT licence.
            if " OR " in (package["license"] or "") and any("MIT" in file.name.upper() for file in files):
                files = [file for file in files if "APACHE" not in file.name.upper()]
            for file in files:
                text = file.read_text(encoding="utf-8", errors="replace").strip()
                texts.setdefault(" ".join(text.split()), (text, []))[1].append(package["name"])
    parts = [(ROOT / "tools" / "lexicon" / "NOTICE").read_text(encoding="utf-8"), f"{RULE}\nRust crates\n", *names]
    parts += [f"\n{RULE}\n{', '.join(dict.fromkeys(crates))}\n\n{text}" for text, crates in texts.values()]
    sys.stdout.buffer.write(("\n".join(parts) + "\n").encode())


if __name__ == "__main__":
    main()
