"""The account of one mark or label: its evidence in the text, its version, and each change."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fewmark.exams.team.giving import THE_APP
from fewmark.jobs.reading import Trail, TrailEntry
from fewmark.reports.words import Words
from fewmark.results import Status
from fewmark.terminal import escape_controls
from fewmark_shared.evidence import Span
from fewmark_shared.explanations import explain, plain
from fewmark_shared.language import Language
from fewmark_shared.records import Act, Human, Result, as_text


class Reason(Struct, frozen=True):
    text: str
    spans: tuple[Span, ...] = ()


class Given(Struct, frozen=True, omit_defaults=True):
    """A score or a label. `points` holds the marks by point, where there are any."""

    score: float | None = None
    label: str | None = None
    points: dict[str, float | None] = {}

    def __str__(self) -> str:
        value = self.label if self.score is None else self.score
        return "" if value is None else as_text(value)


class Event(Struct, frozen=True, omit_defaults=True):
    """`source` is the model version or, for markers only, the file of a person's decision."""

    at: datetime
    by: Literal["machine", "person"]
    given: Given
    """Empty for a withdrawal."""
    source: str = ""
    marker: str = ""
    this_student_only: bool = False
    act: Act | None = None
    stands: Given | None = None
    """After a person's decision: the mark that stands, if any of people's does."""


class Appeal(Struct, frozen=True, kw_only=True):
    """Of one job. Its `history` also takes in the job's regrades, and those it came from."""

    job: int
    id: str
    language: Language
    question_id: str
    question: str
    references: tuple[str, ...]
    text: str
    standing: Given
    max_score: float | None
    status: Status
    comment: str
    machine: Given
    confidence: float
    model_version: str
    reasons: tuple[Reason, ...]
    history: tuple[Event, ...]

    @staticmethod
    def of(trail: Trail, *, for_student: bool = True) -> "Appeal":
        """`for_student` leaves out other students' answers, references, markers and files."""
        outcome, subject = trail.outcome, trail.subject
        names = [point.name for point in subject.points]
        evidence = [f for f in outcome.result.evidence if not (f.private and for_student)]
        reasons = [Reason(explain([fact], outcome.language), fact.spans) for fact in evidence]
        if len(evidence) < len(outcome.result.evidence):
            reasons.append(Reason(Words(outcome.language, of_labels=not subject.id)("withheld")))
        return Appeal(
            job=trail.job_id,
            id=outcome.row.id,
            language=outcome.language,
            question_id=outcome.row.subject_id,
            question=subject.text,
            references=() if for_student else subject.references,
            text=outcome.row.text.text,
            standing=_given(outcome.row.human or outcome.result, names),
            max_score=subject.max_score,
            status=outcome.status,
            comment=outcome.comment,
            machine=_given(outcome.result, names),
            confidence=outcome.result.confidence,
            model_version=trail.model_version,
            reasons=tuple(reasons),
            history=tuple(_event(step, names, for_student) for step in trail.steps),
        )

    def as_text(self) -> str:
        return escape_controls(
            "\n".join(self._lines(Words(self.language, of_labels=not self.question_id)))
        )

    def as_json(self) -> str:
        return escape_controls(msgspec.json.format(msgspec.json.encode(self)).decode())

    def changes(self) -> Iterator[tuple[datetime, str]]:
        """Its history for a teacher: with no versions, and no regrade that changed nothing."""
        events, machine, is_human = [], None, False
        for event in self.history:
            if event.by == "person":
                events.append(replace(event, source="") if event.source == THE_APP else event)
                is_human = bool(str(event.stands or "") if event.act else str(event.given))
            elif not is_human and event.given != machine:
                events.append(replace(event, source=""))
                machine = event.given
        return _history(events, Words(self.language, of_labels=not self.question_id))

    def pieces(self) -> Iterator[tuple[str, str]]:
        """Its text in stretches, each with the numbers of the reasons that went by it, if any."""
        spans = sorted((*span, n) for n, each in enumerate(self.reasons, 1) for span in each.spans)
        joined: list[tuple[int, int, set[int]]] = []
        for start, end, number in spans:
            if joined and start < joined[-1][1]:
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]), joined[-1][2] | {number})
            elif start < end:
                joined.append((start, end, {number}))
        done = 0
        for start, end, numbers in joined:
            yield self.text[done:start], ""
            yield self.text[start:end], ",".join(map(str, sorted(numbers)))
            done = end
        yield self.text[done:], ""

    def _lines(self, say: Words) -> Iterator[str]:
        yield _one_line(say("appeal", id=self.id, question=self.question_id, job=self.job))
        stands = say("stands", given=self.standing, max=plain(self.max_score or 0))
        yield _one_line(stands + _by_point(self.standing, say) + say(f"stands_{self.status}"))
        latest = next(event for event in reversed(self.history) if event.by == "machine")
        if self.status != "human" and latest.source != self.model_version:
            yield _one_line(say("regraded", version=latest.source, given=latest.given))
        for title, texts in (
            ("question", [self.question] if self.question else []),
            ("reference", self.references),
            ("answer", ["".join(f"[[{n}: {text}]]" if n else text for text, n in self.pieces())]),
            ("comment", [self.comment] if self.comment else []),
        ):
            if texts:
                yield f"\n{say(title)}"
                # The bar keeps a line of the text from passing for a line of the account.
                yield from (f"  | {line}" for text in texts for line in re.split(r"\r?\n", text))
        sure = f"{min(self.confidence, 0.99):.0%}"
        why = say("why", given=self.machine, version=self.model_version, confidence=sure)
        yield f"\n{_one_line(why)}"
        yield from (f"  {n}. {_one_line(reason.text)}" for n, reason in enumerate(self.reasons, 1))
        yield f"\n{say('history')}"
        for at, line in _history(self.history, say):
            yield f"  {at.astimezone():%Y-%m-%d %H:%M %z}  {line}"


def _given(given: Human | Result, names: Sequence[str]) -> Given:
    if isinstance(given.value, str):
        return Given(label=given.value)
    return Given(given.value, points=dict(zip(names, given.points, strict=False)))


def _event(step: TrailEntry, names: Sequence[str], for_student: bool) -> Event:
    given = _given(step.given, names) if step.given else Given()
    if isinstance(step.given, Result):
        return Event(step.at, "machine", given, step.source)
    # A file may well be named after another student.
    source, marker = (
        ("", "")
        if for_student
        else (step.source, step.marker or (step.given.marker if step.given else ""))
    )
    alone = step.given is not None and step.given.this_student_only
    stands = _given(step.stands, names) if step.stands else None
    return Event(step.at, "person", given, source, marker, alone, step.act, stands)


def _history(events: Sequence[Event], say: Words) -> Iterator[tuple[datetime, str]]:
    before: dict[str, str] = {}
    for event in events:
        standing, given = before.get("person", before.get("machine")), str(event.given)
        deed = event.act if event.act in ("withdraw", "convert", "decide") else event.by
        is_unnamed = event.by == "machine" and not event.source
        line = say(
            "gave_fewmark" if is_unnamed else f"gave_{deed}", given=given, version=event.source
        )
        if event.by == "person" and (event.source or event.marker):
            line += say("aside", text=", ".join(filter(None, (event.marker, event.source))))
        if event.this_student_only:
            line += say("this_student_only")
        stands = str(event.stands or "") if event.act else given
        if event.by == "machine" and "person" in before:
            line += say("overruled")
        elif stands != given:
            line += say("then_stands", given=stands) if stands else say("then_disputed")
        elif given and standing not in (None, given):
            line += say("changed", before=standing)
        before[event.by] = stands
        before = {by: mark for by, mark in before.items() if mark}
        yield event.at, _one_line(line)


def _by_point(given: Given, say: Words) -> str:
    marks = [f"{name} {plain(mark)}" for name, mark in given.points.items() if mark is not None]
    return say("aside", text=", ".join(marks)) if marks else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())
