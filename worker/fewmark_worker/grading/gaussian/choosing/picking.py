"""Rank unmarked answers by how much of the work that is left each one's mark would save."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fewmark_shared.records import Text
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.gaussian.forecaster import Forecaster
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.grading.policy.key import KeyMatcher


def candidates(trainer: Trainer, among: Mapping[Text, int]) -> dict[Text, int]:
    """One text for each group of copies, with the group's rows. None that would teach nothing."""
    key = KeyMatcher(trainer.question, trainer.parser)
    marked = {trainer.parser.parse(sample.text).squeezed for sample in trainer.marked}
    groups: dict[str, list[Text]] = {}
    for text in among:
        parsed = trainer.parser.parse(text.text)
        plain, match = parsed.squeezed, key.match(parsed)
        says_all = match.beside_attachment is None
        if plain and plain not in marked and says_all and not match.emptiness:
            groups.setdefault(plain, []).append(text)
    return {
        max(copies, key=lambda text: (among[text], text)): sum(among[text] for text in copies)
        for copies in groups.values()
    }


def pick(
    forecaster: Forecaster,
    parser: AnswerParser,
    rows: Mapping[Text, int],
    count: int,
    preference: Floats | float = 1.0,
) -> list[Text]:
    """Best first: each is the one whose mark would settle most of the others' remaining doubt.

    With no marks yet, doubt is everywhere, and that is a typical answer of each kind. Later it
    is a typical one of those that lie between two marks. `preference` weighs each one's gain.
    """
    if not (texts := list(rows)):
        return []
    words, copies, doubts = [text.text for text in texts], np.array([*rows.values()]), []
    inputs = forecaster.inputs(words, parser)
    for scale, process, answers in zip(forecaster.scales, forecaster.full, inputs, strict=True):
        covariance, slopes, noises = process.doubt(answers)
        stakes = copies * (slopes + 1e-6) * scale[-1] / len(scale)
        doubts.append(_Doubt(covariance.astype(np.float32), stakes.astype(np.float32), noises))
    return [texts[each] for each in islice(_picks(doubts, preference * np.ones(len(texts))), count)]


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

    def mark(self, best: int) -> None:
        shared = self.covariance[best].copy()
        self.covariance -= np.outer(shared, shared / float(shared[best] + self.noises[best]))
        self.stakes[best] = 0


def _picks(doubts: Sequence[_Doubt], preference: Floats) -> Iterator[int]:
    taken = np.zeros(len(preference), np.bool_)
    for _ in preference:
        gains = preference * sum(doubt.gains() for doubt in doubts)
        best = int(np.where(taken, -1, gains).argmax())
        yield best
        taken[best] = True
        for doubt in doubts:
            doubt.mark(best)
