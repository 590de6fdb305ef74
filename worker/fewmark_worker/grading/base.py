"""Carry over what an earlier version learnt, as far as the new samples bear it out."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from fewmark_shared.records import HumanMark, Question
from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.course import Course, Outcome
from fewmark_worker.grading.features import SPREADS, WEIGHTS, signals_of
from fewmark_worker.grading.learnt import Learnt, Taught, unpack
from fewmark_worker.grading.reader import Reader
from fewmark_worker.grading.samples import MAX_STUDIED, distinct, shuffled
from fewmark_worker.method import TrainingSet
from fewmark_worker.text.forms import copy_key

_EARLIER = "base:"
"""Begins the id of a carried sample, which may be that of another answer in the new file."""
_FEWEST_TO_JUDGE = 5
"""Fewer new samples cannot show that the old ones were marked to another standard."""
_PROOF = 1.0
"""The foresight that old marks must add to be kept. A wrong one passes to all its copies."""
_SHARED_SPREAD = 0.2
_MOST_QUESTIONS = 200


class Base:
    def __init__(self, artifacts: Mapping[str, Artifact]) -> None:
        self._artifacts = artifacts

    def course(
        self, training_set: TrainingSet[Question, HumanMark], reader: Reader, seed: int
    ) -> Course:
        """With the earlier samples of the same question, unless the new ones contradict them."""
        new = distinct(training_set.samples, seed)
        alone = Course(training_set, new, reader, seed)
        if not (earlier := self._earlier(training_set.subject)):
            return alone
        remarked = {copy_key(marked.text) for marked in new}
        old = [
            replace(marked, id=_EARLIER + marked.id.removeprefix(_EARLIER))
            for marked in earlier.every_sample
            if copy_key(marked.text) not in remarked
        ]
        together = Course(training_set, [*new, *old], reader, seed)
        if len(new) < _FEWEST_TO_JUDGE or not old or together.rules_suffice:
            return together
        # Marks given to one standard foresee each other: the old the new, and the new the old.
        before = Course(training_set, old[: max(0, MAX_STUDIED - len(new))], reader, seed)
        apart = alone.learn().foresight() + before.learn().foresight()
        return together if together.learn().foresight() > apart + _PROOF else alone

    def learn(self, course: Course) -> Outcome:
        """With the weights that past questions taught, if they foresee these samples better."""
        plain = course.learn()
        if not self._artifacts or not course.samples or self._earlier(course.question):
            return plain
        leaning = course.learn(self._lean)
        return leaning if leaning.foresight() > plain.foresight() else plain

    def _earlier(self, question: Question) -> Learnt | None:
        earlier = unpack(self._artifacts[question.id]) if question.id in self._artifacts else None
        return earlier if earlier and earlier.question == question else None

    @cached_property
    def _lean(self) -> Floats:
        """The likeliest departure from the usual weights that the past questions share."""
        pull, precision = np.zeros(len(SPREADS)), np.eye(len(SPREADS)) / _SHARED_SPREAD**2
        for question in shuffled(self._artifacts, 0)[:_MOST_QUESTIONS]:
            if study := unpack(self._artifacts[question]).study:
                pull, precision = pull + study.taught.pull, precision + study.taught.precision
        return np.linalg.solve(precision, pull)


def taught_by(outcome: Outcome) -> Taught:
    pull, precision = np.zeros(len(SPREADS)), np.zeros((len(SPREADS), len(SPREADS)))
    for weights, process in zip(outcome.weights, outcome.processes, strict=True):
        gradient, curvature = process.pull(signals_of(process.samples))
        lean = np.append((weights - WEIGHTS)[:-1], 0)
        pull, precision = pull + gradient + curvature @ lean, precision + curvature
    return Taught(pull.astype(np.float32), precision.astype(np.float32))
