"""Choose the answers most worth marking."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fewmark_shared.records import HumanMark, Question, Text
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.gaussian.base import BaseVersion
from fewmark_worker.grading.gaussian.fitting import fit_state
from fewmark_worker.grading.gaussian.forecaster import Forecaster
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.grading.policy.key import KeyMatcher
from fewmark_worker.grading.screening import screen
from fewmark_worker.method import Context, TrainingSet
from fewmark_worker.text.forms import squeeze


def suggest(
    training_set: TrainingSet[Question, HumanMark], count: int, context: Context
) -> list[Text]:
    """Best first: each is the one whose mark would settle most of the batch's remaining doubt.

    With no marks yet, doubt is everywhere, and that is a typical answer of each kind. Later it
    is a typical one of those that lie between two marks.
    """
    base = BaseVersion(context.base)
    trainer, _ = screen(base.carried_into(Trainer.of(training_set, context)))
    parser, kinds = trainer.parser, _candidates(trainer)
    if not kinds:
        return []
    texts = [max(copies, key=lambda text: (training_set.batch[text], text)) for copies in kinds]
    rows = np.array([sum(training_set.batch[text] for text in copies) for copies in kinds])
    words = [text.text for text in texts]
    state = fit_state(trainer, base.fit(trainer), context.options)
    forecaster, doubts = Forecaster(state, parser), []
    vectors = parser.vectors(words, forecaster.semantic.encoder)
    inputs = forecaster.semantic.added_to(forecaster.inputs(words, parser), vectors)
    for scale, process, answers in zip(trainer.scales, forecaster.full, inputs, strict=True):
        covariance, slopes, noises = process.doubt(answers)
        stakes = rows * (slopes + 1e-6) * scale[-1] / len(scale)
        doubts.append(_Doubt(covariance.astype(np.float32), stakes.astype(np.float32), noises))
    return [texts[pick] for pick in islice(_picks(doubts, len(texts)), count)]


@dataclass
class _Doubt:
    """About the candidates' merit on one point. `stakes` is what an error in each would cost."""

    covariance: Floats
    stakes: Floats
    noises: Floats

    def gains(self) -> Floats:
        settled = self.stakes @ np.square(self.covariance)
        gains: Floats = settled / (self.covariance.diagonal() + self.noises)
        return gains

    def mark(self, pick: int) -> None:
        shared = self.covariance[pick].copy()
        self.covariance -= np.outer(shared, shared / float(shared[pick] + self.noises[pick]))
        self.stakes[pick] = 0


def _picks(doubts: Sequence[_Doubt], candidates: int) -> Iterator[int]:
    taken = np.zeros(candidates, np.bool_)
    for _ in range(candidates):
        pick = int(np.where(taken, -1, sum(doubt.gains() for doubt in doubts)).argmax())
        yield pick
        taken[pick] = True
        for doubt in doubts:
            doubt.mark(pick)


def _candidates(trainer: Trainer) -> list[list[Text]]:
    """The batch in groups of copies, less those whose marks would teach nothing."""
    key = KeyMatcher(trainer.question, trainer.parser)
    marked = {squeeze(sample.text) for sample in trainer.marked}
    groups: dict[str, list[Text]] = {}
    for text in sorted(trainer.training_set.batch):
        plain, parsed = squeeze(text.text), trainer.parser.parse(text.text)
        says_all = key.beside_attachment(text.text) is None
        if plain and plain not in marked and says_all and not key.emptiness(parsed):
            groups.setdefault(plain, []).append(text)
    return list(groups.values())
