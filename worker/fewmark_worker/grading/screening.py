"""Find the marks that may be a person's slip, before any method learns from them.

Two agreeing marks on copies of an answer are never doubted, nor is a habit that several samples
show.
"""

from collections import Counter

import numpy as np

from fewmark_shared.records import HumanMark, Question, agrees
from fewmark_worker.grading.course import Course, Outcome
from fewmark_worker.grading.policy.key import Key
from fewmark_worker.grading.policy.wording import is_near_copy
from fewmark_worker.grading.process import Process
from fewmark_worker.grading.samples import Marked, distinct
from fewmark_worker.grading.scale import add_up
from fewmark_worker.method import TrainingSet
from fewmark_worker.text.forms import copy_key

_FEWEST_OTHERS = 5
_SLIP_RATE = 0.02
"""How often a marker is taken to give a mark that they did not mean."""
_WRONG_ROWS = 0.5
"""A mark is doubted once it is expected to make this many rows wrong, its own included."""
_FAR = 0.5
"""Marks are very different when this share of the maximum lies between them."""


def screen(
    training_set: TrainingSet[Question, HumanMark], course: Course, seed: int
) -> tuple[Course, tuple[Marked, ...]]:
    """The course without the samples that would mislead, and those whose marks are contradicted.

    A mark that may be the first sign of something stays in the course: one against the rules
    alone, which cannot overrule them, and a surprising one for an answer unlike any other.
    """
    key = Key(course.question, course.reader)

    def without(course: Course, dropped: set[Marked], blur: float = 0.0) -> Course:
        kept = [sample for sample in course.marked if sample not in dropped]
        return Course(training_set, kept, course.reader, seed, blur) if dropped else course

    # The mark of an answer with an attachment is for something that its text does not show.
    unseen = {m for m in course.marked if key.beside_attachment(m.text) is not None}
    course = without(course, unseen)
    order, against_key = course.marked, _against_key(course, key)
    course = without(course, against_key)
    contradicted, outvoted = (
        against_key | _against_rules(course),
        _outvoted(training_set, course, key),
    )
    if not course.rules_suffice and len(course.samples) > _FEWEST_OTHERS:
        outcome = course.learn()
        against_others = _against_others(training_set, course, outcome, key)
        contradicted |= against_others
        misleading = {sample for sample in against_others if _has_rival(sample, course, key)}
        # The mark may be right and the model wrong, so the model must grow no surer for losing it.
        course = without(course, misleading, max(p.posterior.blur for p in outcome.processes))
    return course, (*(sample for sample in order if sample in contradicted), *outvoted)


def _against_key(course: Course, key: Key) -> set[Marked]:
    """Marks taken from a reference, or given for no attempt, with no second mark like them."""
    top, lowered, raised = course.question.max_score, set(), set()
    for sample in course.marked:
        reading = course.reader.read(sample.text)
        if not agrees(sample.score, top, top) and key.restates_reference(reading):
            pairs = zip(course.habits, reading.checks, strict=True)
            if not any(habits.is_overruled(check) for habits, check in pairs):
                lowered.add(sample)
        elif not agrees(sample.score, 0, top) and key.emptiness(reading):
            raised.add(sample)
    return {m for kind in (lowered, raised) if sum(m.votes for m in kind) == 1 for m in kind}


def _against_rules(course: Course) -> set[Marked]:
    departs = np.any([habits.lone_departures() for habits in course.habits], axis=0)
    return {m for m, alone in zip(course.marked, departs, strict=False) if alone and m.votes == 1}


def _outvoted(
    training_set: TrainingSet[Question, HumanMark], course: Course, key: Key
) -> list[Marked]:
    """Lone marks for an answer that several others, or the key and one other, mark otherwise."""
    top = course.question.max_score
    standing = {
        copy_key(m.text): m.score
        for m in course.marked
        if m.support < 1
        if m.votes > 1 or (m.score == top and key.restates_reference(course.reader.read(m.text)))
    }
    dissent = [
        sample
        for sample in training_set.samples
        if not agrees(
            sample.human.score, standing.get(copy_key(sample.text.text), sample.human.score), top
        )
    ]
    return [marked for marked in distinct(dissent, 0) if marked.votes == 1]


def _has_rival(sample: Marked, course: Course, key: Key) -> bool:
    """A reference or another sample is nearly the same answer, with a very different mark."""
    top, read = course.question.max_score, course.reader.read
    others = [(r, top) for r in key.references] + [(read(m.text), m.score) for m in course.marked]
    far = (other for other, score in others if abs(score - sample.score) >= _FAR * top)
    return any(is_near_copy(read(sample.text), other) for other in far)


def _against_others(
    training_set: TrainingSet[Question, HumanMark], course: Course, outcome: Outcome, key: Key
) -> set[Marked]:
    """Marks where the other samples foresee a very different one.

    The more rows a mark would settle, the less sure of that they need to be.
    """
    rows: Counter[str] = Counter()
    for text, count in (*training_set.batch.items(), *training_set.copies.items()):
        rows[copy_key(text.text)] += count
    opinions = list(map(Process.second_opinion, outcome.processes, outcome.likelihoods))
    totals, chances = add_up(course.scales, opinions)
    top, doubted = course.question.max_score, set()
    for sample, foreseen in zip(course.marked, chances, strict=False):
        reading = course.reader.read(sample.text)
        as_key = sample.score == top and key.restates_reference(reading)
        far = foreseen[np.abs(totals - sample.score) >= _FAR * top].sum()
        slip = _SLIP_RATE * far / (_SLIP_RATE * far + (1 - _SLIP_RATE) * (1 - far))
        costly = slip * (1 + rows[copy_key(sample.text)]) >= _WRONG_ROWS
        if sample.votes == 1 and far > 1 / 2 and costly and not as_key:
            doubted.add(sample)
    return doubted
