"""Carry over what an earlier version learnt, as far as the new samples bear it out."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from fewmark_shared.records import Question
from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading import constants
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.lexical import prior
from fewmark_worker.grading.lexical.trainer import LexicalFit, Trainer
from fewmark_worker.grading.samples import MAX_STUDIED, shuffled
from fewmark_worker.method import carried
from fewmark_worker.text.forms import copy_key

_EARLIER = "base:"
"""Begins the id of a carried sample, which may be that of another answer in the new file."""
_MOST_QUESTIONS = 200


class BaseVersion:
    """The artifacts of the version to start from, by question id. There may be none."""

    def __init__(self, artifacts: Mapping[str, Artifact]) -> None:
        self._artifacts = artifacts

    def carried_into(self, alone: Trainer, given: Question) -> Trainer:
        """With the earlier samples of the same question, unless the new ones contradict them."""
        if not (earlier := self._earlier(given)):
            return alone
        new = alone.marked
        kept = carried(earlier.every_sample, new, lambda marked: copy_key(marked.text))
        old = [replace(marked, id=_EARLIER + marked.id.removeprefix(_EARLIER)) for marked in kept]
        together = alone.with_samples([*new, *old])
        if len(new) < constants.FEWEST_TO_JUDGE_BASE or not old or together.rules_suffice:
            return together
        # Marks given to one standard predict each other: the old the new, and the new the old.
        before = alone.with_samples(old[: max(0, MAX_STUDIED - len(new))])
        apart = alone.plain_fit.loo_log_likelihood() + before.plain_fit.loo_log_likelihood()
        return (
            together
            if together.plain_fit.loo_log_likelihood() > apart + constants.BASE_MARGIN
            else alone
        )

    def fit(self, trainer: Trainer) -> LexicalFit:
        """With the weights that past questions point to, if they predict these samples better."""
        plain = trainer.plain_fit
        if not self._artifacts or not trainer.samples or self._earlier(trainer.question):
            return plain
        return max(plain, trainer.fit(self._shift), key=LexicalFit.loo_log_likelihood)

    def _earlier(self, question: Question) -> GraderState | None:
        artifact = self._artifacts.get(question.id)
        earlier = GraderState.of(artifact) if artifact else None
        return earlier if earlier and question in (earlier.question, earlier.given) else None

    @cached_property
    def _shift(self) -> Floats:
        """The likeliest departure from the prior weights that the past questions share."""
        names = prior.signal_names()
        pull, precision = np.zeros(len(names)), np.eye(len(names)) / constants.SHARED_SPREAD**2
        for question in shuffled(self._artifacts, 0)[:_MOST_QUESTIONS]:
            if past := GraderState.of(self._artifacts[question]).processes:
                places = [names.index(name) for name in past.profile.signals]
                pull[places] += past.weight_evidence.pull
                precision[np.ix_(places, places)] += past.weight_evidence.precision
        return np.linalg.solve(precision, pull)
