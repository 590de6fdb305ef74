"""Lay a job's figures out as one HTML page, which needs no script and no network."""

from collections.abc import Iterator
from datetime import datetime
from statistics import fmean

from msgspec import Struct

from fewmark.exams.missing_labels import MissingLabel
from fewmark.jobs.audit import AuditInfo
from fewmark.jobs.trust import Trust
from fewmark.reports import findings, groups, measures, standalone
from fewmark.reports.checks import SOURCES
from fewmark.reports.findings import KnownError
from fewmark.reports.measures import MarkAgreement
from fewmark.reports.mistakes import quote
from fewmark.reports.sections import section
from fewmark.reports.tally import LevelCounts, Tally
from fewmark.reports.tradeoff import trade_off
from fewmark.reports.words import Words
from fewmark_shared.explanations import explain
from fewmark_shared.language import Language
from fewmark_shared.records import NO_LABEL

STYLE = standalone.Style.read("style.css")
_URGENCY = ("flagged", "open", "meets")


class Heading(Struct, frozen=True):
    """What the page says of the job, besides what is counted from its rows."""

    job: int
    input: str
    model_version: str
    finished_at: datetime
    max_error: float
    audit: AuditInfo | None
    left_out: int
    trust: Trust | None
    missing: tuple[MissingLabel, ...]


def render(heading: Heading, tally: Tally, language: Language) -> Iterator[str]:
    """The page, a piece at a time."""
    tallies = [each for each in tally.subjects.values() if each.by_group.keys() - {None}]
    sections = [section(each, grouped=tally.column is not None) for each in tallies]
    of_labels = tallies[0].subject.max_score is None
    agreements = [s.agreement for s in sections if isinstance(s.agreement, MarkAgreement)]
    kappas = [each.qwk for each in agreements if each.qwk is not None]
    say, counts = Words(language, of_labels=of_labels), LevelCounts.sum(s.counts for s in sections)
    curves = trade_off(each.bands for each in tallies)
    error = KnownError.of(curves.automatic, heading.audit, heading.trust)
    compared = sections[0].groups if of_labels else groups.of_exam(s.groups for s in sections)
    found = [
        *findings.of_review(counts.by_status["review"], say),
        *findings.of_error(error, heading.max_error, say),
        *findings.of_questions(sections, say),
        *findings.of_missing_labels(heading.missing, say),
        *findings.of_groups(compared, tally.column, say),
    ]
    environment = standalone.environment()
    environment.filters |= {
        "whole": "{:,}".format,
        "percent": _percent,
        "measure": _measure,
        "quote": quote,
        "label": lambda name: say("no_label") if name in ("", NO_LABEL) else name,
        "worded": lambda evidence: explain([evidence], language),
    }
    environment.globals |= {
        "say": say,
        "style": STYLE,
        "heading": heading,
        "of_labels": of_labels,
        "column": tally.column,
        "limits": measures,
        "sources": SOURCES,
    }
    return environment.get_template("labels.html" if of_labels else "marks.html").generate(
        sections=sections,
        counts=counts,
        findings=sorted(found, key=lambda finding: _URGENCY.index(finding.level)),
        error=error,
        mean_qwk=fmean(kappas) if kappas else None,
        trade_off=curves,
        groups=compared,
    )


def _percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "–"
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"


def _measure(value: float | None, sign: str = "") -> str:
    return "–" if value is None else f"{value:{sign}z.3f}".replace("-", "−")
