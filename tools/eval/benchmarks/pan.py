"""The PAN 2013 text alignment pairs, with the measures of Potthast et al. (2010)."""

from collections import defaultdict
from collections.abc import Iterator
from math import log2
from pathlib import Path
from xml.etree import ElementTree

from data_folder import Data
from reports import Report
from spans import Span
from trials import HONEST, Case, Reuse, Trial, pair_trial
from verdicts import Figure, Observation, shows

SHORTEST_LABELLED = 150  # characters. The corpus labels no shorter reuse, so shorter findings are left out
MEASURES = ("precision", "recall", "granularity")


def labels(folder: Path, sources: Path) -> dict[tuple[str, str], list[Reuse]]:
    def span(feature: ElementTree.Element, side: str) -> Span:
        start = int(feature.attrib[f"{side}_offset"])
        return Span(start, start + int(feature.attrib[f"{side}_length"]))

    reuses: dict[tuple[str, str], list[Reuse]] = defaultdict(list)
    for file in sorted(folder.glob("*.xml")):
        document = ElementTree.parse(file).getroot()
        for feature in document.iterfind("feature[@source_offset]"):
            if feature.attrib["name"].endswith("plagiarism"):
                source = feature.attrib["source_reference"]
                reuse = Reuse(span(feature, "this"), {str(sources / source): span(feature, "source")})
                reuses[document.attrib["reference"], source].append(reuse)
    return reuses


def build(data: Data, seed: int, home: Path) -> list[Trial]:
    corpus = data.path("pan13")

    def trial(folder: Path) -> Trial:
        reuses, cases = labels(folder, corpus / "src"), []
        for number, line in enumerate((folder / "pairs").read_text(encoding="utf-8").strip().splitlines()):
            submission, source = line.split()
            own = reuses.get((submission, source), [])
            file, against = corpus / "susp" / submission, corpus / "src" / source
            kind = folder.name if reuses else HONEST
            cases.append(Case(f"{number:04}", kind, submission, own, file=file, against=against))
        return pair_trial(folder.name, cases)

    return [trial(listing.parent) for listing in sorted(corpus.glob("*/pairs"))]


def coverage(sides: tuple[Span, Span], others: list[tuple[Span, Span]]) -> float:
    """The share of a passage, on both of its sides together, that the others cover."""
    covered = sum(span.overlap(other[side] for other in others) for side, span in enumerate(sides))
    return covered / sum(span.size for span in sides)


def observe(trial: Trial, case: Case, report: Report) -> Iterator[Observation]:
    def sides(reuse: Reuse) -> tuple[Span, Span]:
        [origin] = reuse.sources.values()
        assert reuse.span and origin
        return reuse.span, origin

    def measure(name: str, value: float) -> Iterator[Observation]:
        yield Observation(name, value)
        yield Observation(f"{name} {trial.name}", value)

    findings = [finding for finding in report.findings if finding.here.size >= SHORTEST_LABELLED]
    if case.kind == HONEST:
        yield Observation("clean pairs accused", bool(findings), summed=True)
    for finding in findings:
        shown = [sides(reuse) for reuse in case.reuses if shows(finding, reuse)]
        yield from measure("precision", coverage((finding.here, finding.there), shown))
    for reuse in case.reuses:
        pieces = [(finding.here, finding.there) for finding in findings if shows(finding, reuse)]
        yield from measure("recall", coverage(sides(reuse), pieces))
        if pieces:
            yield from measure("granularity", len(pieces))


def conclude(figures: dict[str, Figure]) -> dict[str, Figure]:
    """Adds plagdet, which stands for the three measures of each kind of obfuscation."""
    concluded = {name: figure for name, figure in figures.items() if name in MEASURES or not name.startswith(MEASURES)}
    for name, recall in figures.items():
        if name.startswith("recall"):
            kind = name.removeprefix("recall")
            plagdet = 0.0
            if recall.value:
                precision, granularity = figures[f"precision{kind}"].value, figures[f"granularity{kind}"].value
                plagdet = 2 / (1 / precision + 1 / recall.value) / log2(1 + granularity)
            concluded[kind.strip() or "plagdet"] = Figure(plagdet, recall.observations)
    return dict(sorted(concluded.items()))
