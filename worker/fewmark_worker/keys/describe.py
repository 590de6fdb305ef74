"""Say how a key was understood, by dividing it and checking its own answers as a grader would."""

from collections.abc import Iterable, Sequence

from fewmark_shared.evidence.arithmetic import KeyUnread, NoResult
from fewmark_shared.key_descriptions import KeyDescription, PointDescription
from fewmark_shared.language import language_of
from fewmark_shared.records import Point, Question
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.keys.answer_key import AnswerKey
from fewmark_worker.keys.checker import Checker
from fewmark_worker.keys.points import divide


def describe(question: Question) -> KeyDescription:
    division = divide(question)
    checkers = zip(division.question.points, AnswerKey(division.question).by_point(), strict=True)
    return KeyDescription(
        question_id=question.id,
        language=language_of([question.text, *question.references]),
        max_score=question.max_score,
        marks_shared=division.shared,
        points=tuple(_point(point, checker, place) for point, (checker, place) in checkers),
    )


def _point(point: Point, checker: Checker, place: int) -> PointDescription:
    references, checks = checker.references[place], checker.checks[place]
    notes = [reference.notes for reference in references]
    own = {text: checker.judge(text, {})[place] for note in notes for text in note.accepted}
    kinds = [check.kind for check in checks]
    accepted = [text for check in checks for text in check.accepts]
    if not checker.rules.prose[place]:
        is_entry = any(result.findings.journal_lines for result in own.values())
        kinds.append("journal entry" if is_entry else "amount")
        accepted += own
    missed = checker.rules.judge("")[place].evidence  # A blank answer is told what was expected.
    tolerances = (point.tolerance, *(note.tolerance for note in notes))
    facts = [fact for result in own.values() for fact in result.evidence]
    unsettled = next(filter(_is_unsettled, own.values()), None)
    return PointDescription(
        name=point.name,
        max_score=point.max_score,
        kinds=_distinct([kinds, ["prose"] * checker.prose[place]]),
        accepted=_distinct([accepted or [*own]]),
        results=tuple(fact.expected for fact in missed if isinstance(fact, NoResult)),
        refused=_distinct(note.refused for note in notes),
        ignored=_distinct(note.ignored for note in notes),
        demands=_distinct(check.demands for check in checks),
        tolerance=next(filter(None, tolerances), None),
        method_marks=tuple(
            (mark.shown, round(mark.share * point.max_score, 9))
            for reference in references
            for mark in reference.method_marks
        ),
        follows_through=any(reference.follows_through for reference in references),
        unread=_distinct(fact.words for fact in facts if isinstance(fact, KeyUnread)),
        unsettled=unsettled.evidence if unsettled else (),
    )


def _is_unsettled(check: CheckResult) -> bool:
    return not check.prose and (check.needs_review or check.share < 1)


def _distinct(groups: Iterable[Sequence[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for group in groups for text in group))
