"""Holds findings against the truth, and turns what is observed of single cases into figures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reports import Finding, Report
from trials import Case, Reuse


class Observation(NamedTuple):
    """What one case adds to a figure."""

    figure: str
    value: float
    weight: float = 1
    summed: bool = False  # the figure is a count; otherwise it is the weighted mean


class Figure(NamedTuple):
    value: float
    observations: int


def figures_of(observations: Iterable[Observation]) -> dict[str, Figure]:
    by_figure: dict[str, list[Observation]] = defaultdict(list)
    for observation in observations:
        if observation.weight:
            by_figure[observation.figure].append(observation)

    def figure(own: list[Observation]) -> Figure:
        total = sum(one.value * one.weight for one in own)
        return Figure(total if own[0].summed else total / sum(one.weight for one in own), len(own))

    return {name: figure(own) for name, own in sorted(by_figure.items())}


def points_to(finding: Finding, reuse: Reuse) -> bool:
    """Whether the finding names a source of the reuse, at the place that the text was taken from."""
    if finding.source not in reuse.sources:
        return False
    origin = reuse.sources[finding.source]
    return origin is None or origin.meets(finding.there)


def shows(finding: Finding, reuse: Reuse) -> bool:
    return points_to(finding, reuse) and (reuse.span is None or reuse.span.meets(finding.here))


def is_found(reuse: Reuse, case: Case, report: Report) -> bool:
    return (reuse.span or case.whole).half_covered(one.here for one in report.findings if points_to(one, reuse))


def truth_of(finding: Finding, case: Case) -> bool | None:
    """None where the data cannot say: an honest text does share those words with the archive, and may have copied."""
    if any(shows(finding, reuse) for reuse in case.reuses):
        return True
    return None if finding.here.half_covered(case.shared) else False


def marked_beyond_runs(case: Case, report: Report) -> float:
    """The share of the text that counts, and lies outside the runs that the archive holds word for word."""
    return (case.whole.overlap(report.marked + case.shared) - case.whole.overlap(case.shared)) / case.length


def confidence(case: Case, report: Report) -> Iterator[Observation]:
    """How often a level of confidence is right, over the passages that a reviewer reads: the primary sources'."""
    for finding in report.findings:
        if finding.primary:
            truth = truth_of(finding, case)
            if truth is None:
                yield Observation(f"findings without a label: {finding.confidence}", 1, summed=True)
            else:
                yield Observation(f"findings true: {finding.confidence}", truth)
