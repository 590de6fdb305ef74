"""Carry over what an earlier version learnt, as far as the new samples bear it out."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from fewmark_shared.records import HumanMark, Question
from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.gaussian.state import GraderState, WeightEvidence
from fewmark_worker.grading.lexical.features import SPREADS, WEIGHTS, signals_of
from fewmark_worker.grading.lexical.trainer import LexicalFit, Trainer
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


class BaseVersion:
    def __init__(self, artifacts: Mapping[str, Artifact]) -> None:
        self._artifacts = artifacts

    def trainer(
        self, training_set: TrainingSet[Question, HumanMark], parser: AnswerParser, seed: int
    ) -> Trainer:
        """With the earlier samples of the same question, unless the new ones contradict them."""
        new = distinct(training_set.samples, seed)
        alone = Trainer(training_set, new, parser, seed)
        if not (earlier := self._earlier(training_set.subject)):
            return alone
        remarked = {copy_key(marked.text) for marked in new}
        old = [
            replace(marked, id=_EARLIER + marked.id.removeprefix(_EARLIER))
            for marked in earlier.every_sample
            if copy_key(marked.text) not in remarked
        ]
        together = Trainer(training_set, [*new, *old], parser, seed)
        if len(new) < _FEWEST_TO_JUDGE or not old or together.rules_suffice:
            return together
        # Marks given to one standard foresee each other: the old the new, and the new the old.
        before = Trainer(training_set, old[: max(0, MAX_STUDIED - len(new))], parser, seed)
        apart = alone.learn().loo_log_likelihood() + before.learn().loo_log_likelihood()
        return together if together.learn().loo_log_likelihood() > apart + _PROOF else alone

    def learn(self, trainer: Trainer) -> LexicalFit:
        """With the weights that past questions taught, if they foresee these samples better."""
        plain = trainer.learn()
        if not self._artifacts or not trainer.samples or self._earlier(trainer.question):
            return plain
        leaning = trainer.learn(self._lean)
        return leaning if leaning.loo_log_likelihood() > plain.loo_log_likelihood() else plain

    def _earlier(self, question: Question) -> GraderState | None:
        earlier = (
            GraderState.of(self._artifacts[question.id]) if question.id in self._artifacts else None
        )
        return earlier if earlier and earlier.question == question else None

    @cached_property
    def _lean(self) -> Floats:
        """The likeliest departure from the usual weights that the past questions share."""
        pull, precision = np.zeros(len(SPREADS)), np.eye(len(SPREADS)) / _SHARED_SPREAD**2
        for question in shuffled(self._artifacts, 0)[:_MOST_QUESTIONS]:
            if processes := GraderState.of(self._artifacts[question]).processes:
                pull, precision = (
                    pull + processes.weight_evidence.pull,
                    precision + processes.weight_evidence.precision,
                )
        return np.linalg.solve(precision, pull)


def weight_evidence_of(lexical: LexicalFit) -> WeightEvidence:
    pull, precision = np.zeros(len(SPREADS)), np.zeros((len(SPREADS), len(SPREADS)))
    for weights, process in zip(lexical.weights, lexical.processes, strict=True):
        gradient, curvature = process.pull(signals_of(process.samples))
        lean = np.append((weights - WEIGHTS)[:-1], 0)
        pull, precision = pull + gradient + curvature @ lean, precision + curvature
    return WeightEvidence(pull.astype(np.float32), precision.astype(np.float32))
