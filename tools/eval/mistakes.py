"""Prints a false finding or a miss with both of its texts."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reports import Binary, Report
from spans import Span
from trials import Case, Trial
from verdicts import is_found, truth_of

LONGEST_EXCERPT = 2000


class Mistake(NamedTuple):
    what: str
    here: Span | None
    source: str
    there: Span | None


def false_findings(case: Case, report: Report) -> Iterator[Mistake]:
    for finding in report.findings:
        if finding.primary and truth_of(finding, case) is False:
            what = f"false finding, {finding.confidence}. {finding.explanation}"
            yield Mistake(what, finding.here, finding.source, finding.there)


def misses(case: Case, report: Report) -> Iterator[Mistake]:
    for reuse in case.reuses:
        if not is_found(reuse, case, report):
            marked = (reuse.span or case.whole).overlap(report.marked) / (reuse.span or case.whole).size
            lead = ", and its source is a lead" if report.leads.intersection(reuse.sources) else ""
            source, origin = next(iter(reuse.sources.items()))
            yield Mistake(f"miss: {marked:.0%} of it is marked{lead}", reuse.span, source, origin)


MISTAKES = {"false": false_findings, "missed": misses}


def excerpt(file: Path, span: Span | None, binary: Binary) -> str:
    text = binary.run("extract", file).output  # spans count in the text as corpusd decodes it
    start, end = span or Span(0, len(text))
    words = textwrap.shorten(text[start:end], LONGEST_EXCERPT)
    return f"  {file} [{start}, {end})\n" + textwrap.indent(textwrap.fill(words, 110), "    ")


def describe(name: str, mistake: Mistake, trial: Trial, case: Case, binary: Binary) -> str:
    source = (trial.archive or Path()) / mistake.source
    heading = f"{name} ({case.kind}, on {case.subject}): {mistake.what}"
    return "\n".join(["", heading, excerpt(case.file, mistake.here, binary), excerpt(source, mistake.there, binary)])
