"""What a reader should act on, in a teacher's words: the head of the report."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from fewmark.exams.missing_labels import MissingLabel
from fewmark.jobs.audit import AuditInfo
from fewmark.jobs.trust import Trust
from fewmark.reports import measures
from fewmark.reports.groups import Group
from fewmark.reports.measures import MarkAgreement
from fewmark.reports.sections import Section
from fewmark.reports.tradeoff import Band
from fewmark.reports.words import Words
from fewmark_shared.explanations import plain

_MOST_NAMED = 6
_FEWEST_SURE = 10


class KnownError(Struct, frozen=True):
    """What is known of how often the automatic results are wrong: `wrong` of `count` checks."""

    basis: Literal["audited", "blind", "few", "checked", "unchecked", "none"]
    wrong: int = 0
    count: int = 0
    expected: float = 0
    bound: float | None = None

    @staticmethod
    def of(automatic: Band, audit: AuditInfo | None, trust: Trust | None) -> "KnownError":
        if audit and audit.bound is not None:
            return KnownError("audited", audit.wrong, audit.drawn, bound=audit.bound)
        if trust and trust.bound is not None:
            return KnownError(
                "blind", trust.wrong, trust.checked, trust.expected_error, trust.bound
            )
        if trust and trust.too_few:
            return KnownError("few", trust.wrong, trust.checked, trust.expected_error)
        if not automatic.unmarked:
            return KnownError("none")
        basis: Literal["checked", "unchecked"] = "checked" if automatic.checked else "unchecked"
        expected = automatic.unmarked_doubt / automatic.unmarked
        return KnownError(basis, automatic.wrong, automatic.checked, expected)

    def exceeds(self, limit: float) -> bool:
        return self.wrong > limit * self.count


class Finding(Struct, frozen=True):
    """`anchor` names the part of the page that has its figures."""

    level: Literal["flagged", "open", "meets"]
    what: str
    action: str = ""
    anchor: str = ""


def of_error(error: KnownError, limit: float, say: Words) -> Iterator[Finding]:
    figures = {"wrong": error.wrong, "count": error.count, "limit": plain(100 * limit)}
    if error.exceeds(limit):
        yield Finding("flagged", say("over_limit", **figures), say("do_over_limit"), "costs")
    elif error.basis == "audited":
        yield Finding("meets", say("within_limit", **figures), anchor="error")
    elif error.basis == "blind" and error.bound is not None:
        what = say("blind_checks", bound=f"{error.bound:.1%}", **figures)
        if error.bound <= limit:
            yield Finding("meets", what, anchor="error")
        else:
            yield Finding("open", what, say("do_narrow", **figures), "error")
    elif error.basis == "few":
        yield Finding("open", say("few_checks", **figures), say("do_narrow", **figures), "error")
    elif error.basis != "none":
        yield Finding("open", say("not_audited"), say("do_audit"), "error")


def of_review(waiting: int, say: Words) -> Iterator[Finding]:
    if waiting:
        yield Finding("open", say("waiting", count=f"{waiting:,}"), say("do_review"), "costs")


def of_questions(sections: Sequence[Section], say: Words) -> Iterator[Finding]:
    flagged = [(n, each) for n, each in enumerate(sections, 1) if each.verdict == "flagged"]
    for number, section in flagged[:_MOST_NAMED]:
        anchor = f"q{number}" if section.tally.subject.id else "labels"
        yield Finding("flagged", _disagreement(section, say), _remedy(section, say), anchor)
    if more := len(flagged[_MOST_NAMED:]):
        yield Finding("flagged", say("more_flagged", count=more), anchor="questions")
    if names := [s.tally.subject.id for s in sections if s.verdict == "meets"]:
        yield Finding("meets", say("agrees", names=_listed(names, say)))
    if names := [s.tally.subject.id for s in sections if s.verdict == "few"]:
        what = say("cannot_tell", names=_listed(names, say))
        yield Finding("open", what, say("do_mark_more", fewest=measures.FEWEST_CHECKS))


def of_missing_labels(missing: Sequence[MissingLabel], say: Words) -> Iterator[Finding]:
    if missing:
        words = say("comma").join(missing[0].words)
        what = say("unlisted", count=f"{sum(group.rows for group in missing):,}", words=words)
        yield Finding("open", what, say("do_add_label"), "missing")


def of_groups(groups: Sequence[Group], column: str | None, say: Words) -> Iterator[Finding]:
    for lean, above in (("group_above", True), ("group_below", False)):
        leaning = [g for g in groups if g.flagged and ((g.gap or 0) > 0) == above]
        if names := [group.name or say("no_group") for group in leaning]:
            what = say(lean, column=column, names=_listed(names, say))
            yield Finding("flagged", what, say("do_group"), "groups")


def _disagreement(section: Section, say: Words) -> str:
    counts, agreement, name = section.counts, section.agreement, section.tally.subject.id
    count = counts.checked.total()
    if isinstance(agreement, MarkAgreement) and "smd" in agreement.flags:
        lead = sum((machine - human) * n for (human, machine), n in counts.pairs.items()) / count
        wording = "kinder" if lead > 0 else "harsher"
        return say(wording, name=name, marks=plain(round(abs(lead), 2)), count=f"{count:,}")
    return say("differs", name=name, wrong=f"{count - counts.right.total():,}", count=f"{count:,}")


def _remedy(section: Section, say: Words) -> str:
    automatic, sure = section.counts.by_status["auto"], section.trade_off.automatic
    if not automatic:
        return say("do_flagged_none")
    if sure.checked >= _FEWEST_SURE and not sure.wrong:
        return say("do_flagged_doubtful", count=f"{sure.checked:,}")
    return say("do_flagged", count=f"{automatic:,}")


def _listed(names: Sequence[str], say: Words) -> str:
    listed = say("comma").join(names[:_MOST_NAMED])
    more = len(names[_MOST_NAMED:])
    return say("and_more", names=listed, count=more) if more else listed
