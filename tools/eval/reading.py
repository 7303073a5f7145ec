"""The benchmarks of the readers. Each file is a case, and each function yields a case's name with an observation."""

import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from data_folder import Data, Row, json_lines, table
from reports import Answer, Binary, span_of
from spans import WORD, run_keys
from verdicts import Observation

Observed = Iterator[tuple[str, Observation]]

FEWEST_TRIGRAMS = 100  # a shorter reference text gives too coarse a share
PLACING_RUN = 5  # words that are enough to tell which part of a paper a place belongs to
WHOLE_LIST = 0.95
UNCOUNTED = ("REFERENCES", "COVER_PAGE", "CONTENTS", "FURNITURE")
DISGUISES = ("FLAG_KIND_HOMOGLYPHS", "FLAG_KIND_INVISIBLE_CHARACTERS", "FLAG_KIND_HIDDEN_TEXT")
HYPHENATION = re.compile(r"\xad\s*|(?<=\w)[-\u2010]\s*(?=\w)")


def trigrams(text: str) -> Counter[tuple[str, ...]]:
    """Programs differ in case, ligatures and hyphens at a line's end, so those are evened out."""
    words = re.findall(r"[^\W_]+", HYPHENATION.sub("", unicodedata.normalize("NFKC", text).lower()))
    return Counter(tuple(words[first : first + 3]) for first in range(len(words) - 2))


def ends_as_expected(expected: str, answer: Answer, file: Path) -> bool:
    said = answer.errors.replace(file.name, "").lower()
    if expected == "encrypted":
        return answer.status == 1 and "password" in said
    if expected == "no-text":
        return "no text" in said or "ocr" in said
    return answer.status == 0


def formats(data: Data, binary: Binary) -> Observed:
    folder = data.path("documents")
    for row in table(folder / "MANIFEST.tsv"):
        name, file = row["file"], folder / row["file"]
        answer = binary.on_files("extract", file)
        yield name, Observation("wrong outcomes", not ends_as_expected(row["expected"], answer, file), summed=True)
        if row["expected"] == "text" and "UNRELIABLE" not in row["reference_tool"]:
            reference, read = trigrams(Path(f"{file}.ref.txt").read_text(encoding="utf-8")), trigrams(answer.output)
            if reference.total() >= FEWEST_TRIGRAMS:
                both, kind = (reference & read).total(), Path(name).parts[0]
                yield name, Observation(f"{kind} recall", both / reference.total())
                yield name, Observation(f"{kind} precision", both / (read.total() or 1))


def labelled(extracted: Row, part: list[str], other: list[str], kinds: tuple[str, ...]) -> tuple[int, int]:
    """Of the places whose words belong to `part` and not to `other`: how many have one of these labels, and of how many."""
    own, others = ({key for text in texts for key in run_keys(text, PLACING_RUN)} for texts in (part, other))
    starts = [word.start() for word in WORD.finditer(extracted["text"])]
    keys = enumerate(run_keys(extracted["text"], PLACING_RUN))
    places = [starts[first + PLACING_RUN // 2] for first, key in keys if key in own and key not in others]
    regions = [span_of(region["span"]) for region in extracted["regions"] if region["kind"].endswith(kinds)]
    return sum(any(region.start <= place < region.end for region in regions) for place in places), len(places)


def structure(data: Data, binary: Binary) -> Observed:
    folder = data.path("structure")
    for paper in json_lines(folder / "truth.jsonl"):
        name = paper["file"]
        [extracted] = binary.on_files("extract", folder / name, "--json").messages()
        hits, places = labelled(extracted, paper["references"], paper["prose"], ("REFERENCES",))
        if places:
            yield name, Observation("references labelled", hits / places)
            yield name, Observation("lists labelled whole", hits / places >= WHOLE_LIST)
        for figure, part, other, kinds in (
            ("quoted words labelled", "quotations", "references", ("QUOTATION",)),
            ("prose set aside", "prose", "references", UNCOUNTED),
            ("prose taken as quoted", "prose", "quotations", ("QUOTATION",)),
        ):
            hits, places = labelled(extracted, paper[part], paper[other], kinds)
            yield name, Observation(figure, hits / (places or 1), weight=places)


def meets(expected: str, report: Row) -> bool:
    passages = [passage for source in report.get("sources", []) for passage in source["passages"]]
    match expected:
        case "found":
            return bool(passages)
        case "cited" | "quoted":
            return {passage[expected] for passage in passages} == {True}
        case "verbatim":
            sizes: Counter[str] = Counter()
            for pair in (pair for passage in passages for pair in passage["sentences"]):
                sizes[pair["kind"]] += span_of(pair["submission"]).size
            return bool(report.get("similarity", 0) >= 0.9) and sizes["MATCH_KIND_VERBATIM"] >= 0.9 * sizes.total()
        case "clean":
            flagged = any(flag["kind"] in DISGUISES for flag in report.get("flags", []))
            return report.get("outcome") == "OUTCOME_NO_MATCHES" and not flagged
        case "not-clean":
            return report.get("outcome") != "OUTCOME_NO_MATCHES"
    raise SystemExit(f"faults/MANIFEST.tsv expects {expected!r}, which docs/evaluation.md does not list")


def faults(data: Data, binary: Binary) -> Observed:
    folder = data.path("faults")
    for row in table(folder / "MANIFEST.tsv"):
        answer = binary.on_files("compare", folder / row["file"], folder / row["source"], "--json", *binary.flags)
        # A file of several members is clean only if each is, and is found if any is.
        members = {meets(row["expected"], report) for report in answer.messages()}
        right = members == {True} if row["expected"] == "clean" else True in members
        yield row["file"], Observation("wrong", not right, summed=True)


def sentences(data: Data, binary: Binary) -> Observed:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "rule.txt"
        for rule in json_lines(data.path("golden-rules.jsonl")):
            file.write_bytes(rule["text"].encode())
            split = [
                extracted["text"][start:end].split()
                for extracted in binary.on_files("extract", file, "--json").messages()
                for start, end in map(span_of, extracted.get("sentences", []))
            ]
            yield (
                f"rule-{rule['id']}",
                Observation("passed", split == list(map(str.split, rule["sentences"])), summed=True),
            )


READING: dict[str, Callable[[Data, Binary], Observed]] = {
    "formats": formats,
    "structure": structure,
    "faults": faults,
    "sentences": sentences,
}
