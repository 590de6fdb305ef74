"""Suspect the key where most of a class gives one and the same result that it calls wrong."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from fewmark_shared.evidence import arithmetic, checks
from fewmark_shared.evidence.keys import KeySuspected
from fewmark_shared.records import HumanMark, Question
from fewmark_worker.arithmetic import values
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer
from fewmark_worker.grading.policy.records import PendingMark, PolicyInputs
from fewmark_worker.method import TrainingSet
from fewmark_worker.text.forms import copy_key


class CommonResult(Struct, frozen=True):
    """A wrong result for the point at `place`: as it is compared, and as it was first written."""

    place: int
    form: str
    shown: str


def common_results(
    inputs: PolicyInputs, training_set: TrainingSet[Question, HumanMark], parser: AnswerParser
) -> tuple[CommonResult, ...]:
    """Less those that a person has marked wrong too.

    A batch that lacks some texts may lack the commonest right one, so it shows no majority.
    """
    if len(training_set.batch) < training_set.distinct:
        return ()
    rows = Counter(training_set.batch) + Counter(training_set.copies)
    rows.update(sample.text for sample in training_set.samples)
    answers = [(parser.parse(text.text), n) for text, n in rows.items() if text.text.strip()]
    counts, shown = Counter[tuple[int, str]](), dict[tuple[int, str], str]()
    for parsed, copies in answers:
        for place, form, written in _wrong_results(parsed):
            counts[place, form] += copies
            shown.setdefault((place, form), written)
    confirmed = {
        (place, form)
        for marked, levels in zip(inputs.studied, inputs.levels, strict=True)
        for place, form, _ in _wrong_results(parser.parse(marked.text))
        if levels[place] < len(inputs.scales[place]) - 1
    }
    majority = constants.SUSPECT_SHARE * sum(copies for _, copies in answers)
    return tuple(
        CommonResult(*result, shown[result])
        for result, count in sorted(counts.items())
        if count > majority and count >= constants.FEWEST_TO_SUSPECT and result not in confirmed
    )


def unless_suspected(
    pending: PendingMark, parsed: ParsedAnswer, question: Question, common: Sequence[CommonResult]
) -> PendingMark:
    """For review, if the answer loses marks for one of those results."""
    marks = pending.mark.points or (pending.mark.score,)
    for result in common:
        point = question.points[result.place]
        gives_it = any(own[:2] == (result.place, result.form) for own in _wrong_results(parsed))
        if gives_it and marks[result.place] < point.max_score:
            name = point.name if len(marks) > 1 else ""
            cause = KeySuspected(result.shown, point=name)
            pending = pending.doubted(cause, constants.SUSPECT_KEY)
    return pending


_AMOUNT = re.compile(r"[-$£€¥]*\d[\d.,/]* ?(?:[^\W\d]|[/%°]|\^\d)*")
_WRONG_RESULTS = (
    arithmetic.WrongResult,
    arithmetic.WrongUnit,
    arithmetic.WrongSign,
    arithmetic.WrongRounding,
)


def _wrong_results(parsed: ParsedAnswer) -> Iterator[tuple[int, str, str]]:
    """Each with its point's place, its form for comparing, and as it is written."""
    for place, check in enumerate(parsed.checks):
        if not check.prose and check.share < 1 and (written := _result_in(check)):
            yield place, _form(written), written


def _form(result: str) -> str:
    """A lone amount goes by its value, so that `48`, `48.0` and `48 cm` are one result."""
    if _AMOUNT.fullmatch(result) and len(found := values(result)) == 1:
        return min(found)
    return copy_key(result).replace(" ", "")


def _result_in(check: CheckResult) -> str:
    for fact in check.evidence:
        if isinstance(fact, _WRONG_RESULTS):
            return fact.result
        if isinstance(fact, checks.WrongChoice):
            return fact.choice
        if isinstance(fact, checks.ContrastingTerm):
            return fact.term
    return ""
