#!/usr/bin/env python3
"""Measures `corpusd duplicates` on real prose: its recall, and its cost when one text has thousands of copies."""

import argparse
import itertools
import json
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

THRESHOLD = 0.8
SHINGLE_WORDS = 5
DOCUMENTS = 5000
COPIES = (1250, 2500, 5000)
COPIED_WORDS = 1500
# Hyphens, digits and apostrophes are left out, so that corpusd and this script cannot disagree on what a word is.
PLAIN_WORD = re.compile(r"[A-Za-z]+[.,;]?")

Words = list[str]
Pair = tuple[int, int]


def excerpts(prose: Path, rng: random.Random) -> list[Words]:
    """Stretches of 100 to 2,000 words that do not overlap, from the middle of each book."""
    found = []
    for book in sorted(prose.rglob("*.txt")):
        tokens = book.read_text(errors="replace").split()[2000:-4000][:20_000]
        words = [token for token in tokens if PLAIN_WORD.fullmatch(token)]
        while len(words) >= (size := rng.randint(100, 2000)):
            found.append(words[:size])
            words = words[size:]
    rng.shuffle(found)
    return found


def edited(words: Words, edits: int, rng: random.Random) -> Words:
    """Each edit replaces, inserts or deletes up to three words."""
    copy = list(words)
    for _ in range(edits):
        at = rng.randrange(len(copy))
        copy[at : at + rng.randint(0, 3)] = rng.choices(words, k=rng.randint(0, 3))
    return copy


def brute_force(texts: list[Words]) -> dict[Pair, float]:
    """The Jaccard similarity of every pair that shares a shingle. All other pairs have none."""
    holders = defaultdict(list)
    sizes = []
    for number, text in enumerate(texts):
        words = [word.rstrip(".,;").lower() for word in text]
        shingles = {hash(tuple(words[at : at + SHINGLE_WORDS])) for at in range(len(words) - SHINGLE_WORDS + 1)}
        sizes.append(len(shingles))
        for shingle in shingles:
            holders[shingle].append(number)
    shared = Counter(pair for sharing in holders.values() for pair in itertools.combinations(sharing, 2))
    return {(a, b): count / (sizes[a] + sizes[b] - count) for (a, b), count in shared.items()}


def run(corpusd: Path, folder: Path, *args: str) -> tuple[str, str]:
    """What a command prints, and what it cost."""
    timed = ["/usr/bin/time", "--format", "%U %S %M", str(corpusd), *args, "--data", "data"]
    done = subprocess.run(timed, cwd=folder, check=True, capture_output=True, text=True)
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return done.stdout, f"{args[0]} {user + system:.2f} CPU s, {kilobytes / 1000:.0f} MB"


def ingest(corpusd: Path, folder: Path, texts: list[Words]) -> str:
    (folder / "archive").mkdir()
    for number, text in enumerate(texts):
        (folder / "archive" / f"{number}.txt").write_text(" ".join(text))
    return run(corpusd, folder, "ingest", "archive")[1]


def clusters(corpusd: Path, folder: Path) -> tuple[list[list[int]], str]:
    printed, cost = run(corpusd, folder, "duplicates", "--json", "--threshold", str(THRESHOLD))
    listed = (json.loads(line)["documents"] for line in printed.splitlines())
    return [sorted(int(Path(document["path"]).stem) for document in cluster) for cluster in listed], cost


def is_chain(cluster: list[int], near: set[Pair]) -> bool:
    """Whether pairs at or over the threshold connect the whole cluster."""
    reached = cluster[:1]
    for a in reached:
        reached.extend(b for b in cluster if b not in reached and (min(a, b), max(a, b)) in near)
    return len(reached) == len(cluster)


def measure_recall(corpusd: Path, originals: list[Words], rng: random.Random) -> None:
    texts: list[Words] = []
    for original in originals:
        texts.append(original)
        texts.extend(edited(original, rng.randint(1, len(original) // 25), rng) for _ in range(rng.randrange(4)))
    if len(texts) < DOCUMENTS:
        raise SystemExit(f"the prose gives only {len(texts)} of {DOCUMENTS} documents; name a larger folder")
    texts = texts[:DOCUMENTS]
    with tempfile.TemporaryDirectory() as folder:
        ingest(corpusd, Path(folder), texts)
        found, cost = clusters(corpusd, Path(folder))
    similarities = brute_force(texts)
    near = {pair for pair, similarity in similarities.items() if similarity >= THRESHOLD}
    together = {pair for cluster in found for pair in itertools.combinations(cluster, 2)}
    barely = {pair for pair in near if similarities[pair] < THRESHOLD + 0.02}
    almost = sum(THRESHOLD - 0.02 <= similarity < THRESHOLD for similarity in similarities.values())
    print(f"{DOCUMENTS} documents, {len(found)} clusters: {cost}")
    print(f"pairs found: {len(near & together)} of {len(near)}; within 0.02: {len(barely & together)} of {len(barely)}")
    print(f"clusters that need a link under the threshold: {sum(not is_chain(cluster, near) for cluster in found)}")
    print(f"pairs just under the threshold: {almost}; pairs that only a chain joins: {len(together - near)}")


def measure_copies(corpusd: Path, original: Words, edits: int, copies: int, rng: random.Random) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ingesting = ingest(corpusd, folder, [edited(original, edits, rng) for _ in range(copies)])
        found, listing = clusters(corpusd, folder)
        (folder / "submission.txt").write_text(" ".join(original))
        printed, checking = run(corpusd, folder, "check", "submission.txt", "--json")
    report = json.loads(printed)
    groups = {source["duplicateGroup"] for source in report["sources"]}
    print(f"{copies} copies, {edits} edits each: {ingesting}; {listing}; {checking}")
    print(f"  largest cluster {max(map(len, found), default=0)}; similarity {report['similarity']:.2f}", end=", ")
    print(f"{len(report['sources'])} sources in {len(groups)} groups", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpusd", type=Path, help="the binary")
    parser.add_argument("prose", type=Path, help="a folder of books as .txt files, 3 million words or more")
    args = parser.parse_args()
    rng = random.Random(1)
    originals = excerpts(args.prose, rng)
    measure_recall(args.corpusd.resolve(), originals, rng)
    copied = max(originals, key=len)[:COPIED_WORDS]
    for edits, copies in itertools.product((0, 5, 25), COPIES):
        measure_copies(args.corpusd.resolve(), copied, edits, copies, rng)


if __name__ == "__main__":
    main()
