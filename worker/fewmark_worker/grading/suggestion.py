"""Choose the answers most worth marking."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fewmark_shared.records import HumanMark, Question, Text
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.base import Base
from fewmark_worker.grading.course import Course, reader_for
from fewmark_worker.grading.forecaster import Forecaster
from fewmark_worker.grading.policy.key import Key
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
    reader, base = reader_for(training_set, context), Base(context.base)
    seed = context.options.seed
    course, _ = screen(training_set, base.course(training_set, reader, seed), seed)
    kinds = _candidates(training_set, course)
    if not kinds:
        return []
    texts = [max(copies, key=lambda text: (training_set.batch[text], text)) for copies in kinds]
    rows = np.array([sum(training_set.batch[text] for text in copies) for copies in kinds])
    words = [text.text for text in texts]
    forecaster, doubts = Forecaster.fit(course, base.learn(course), context.options), []
    vectors = reader.vectors(words, forecaster.meaning.encoder)
    inputs = forecaster.meaning.added_to(course.inputs(words, forecaster.weights), vectors)
    for scale, process, answers in zip(course.scales, forecaster.full, inputs, strict=True):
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


def _candidates(training_set: TrainingSet[Question, HumanMark], course: Course) -> list[list[Text]]:
    """The batch in groups of copies, less those whose marks would teach nothing."""
    key = Key(course.question, course.reader)
    marked = {squeeze(sample.text) for sample in course.marked}
    groups: dict[str, list[Text]] = {}
    for text in sorted(training_set.batch):
        plain, reading = squeeze(text.text), course.reader.read(text.text)
        says_all = key.beside_attachment(text.text) is None
        if plain and plain not in marked and says_all and not key.emptiness(reading):
            groups.setdefault(plain, []).append(text)
    return list(groups.values())
