"""Gather what a question's trust in its judge rests on."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fewmark_shared.records import HumanMark, Point, Question
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.gaussian.judging import constants, trust
from fewmark_worker.grading.gaussian.judging.opinions import opinions
from fewmark_worker.grading.gaussian.judging.vocabulary import Vocabulary
from fewmark_worker.grading.gaussian.state import JudgeState
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.grading.samples import distinct
from fewmark_worker.grading.scale import scales_of
from fewmark_worker.keys import divide
from fewmark_worker.method import Context, Replies, TrainingSet


class JudgeRecord:
    """What the context's judge has said of an exam's samples. There may be no judge."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def state_for(
        self, given: TrainingSet[Question, HumanMark], trainer: Trainer
    ) -> JudgeState | None:
        if not (replies := self._context.replies):
            return None
        question = trainer.question
        others = [record for name, record in self._by_question.items() if name != question.id]
        marks = _marks(question, trainer.samples[: constants.MOST_SAMPLES], replies)
        prior = trust.prior(record.sum(1) for record in others)
        count = sum(record.shape[1] for record in others)
        # Marks given in rounds are on the answers in most doubt, so they understate it already.
        overlap = float(not self._context.is_regrade)
        return JudgeState(prior, count, marks, overlap, Vocabulary.of(given))

    @cached_property
    def _by_question(self) -> dict[str, Floats]:
        """By totals, which every marker gives, where the judge marked every point."""
        context, records = self._context, {}
        assert context.replies
        for given, samples in context.exam_marks(constants.OTHER_QUESTIONS):
            question = divide(given).question
            marked = distinct(samples, context.options.seed)[: constants.SAMPLES_OF_OTHERS]
            totals = _marks(question, [each.text for each in marked], context.replies).sum(1)
            human, known = np.array([each.score for each in marked]), ~np.isnan(totals)
            whole = Question(given.id, "", (Point("", (), given.max_score),))
            (scale,) = scales_of(whole, marked)
            records[given.id] = trust.record_on(scale, human[known], totals[known])
        return records


def _marks(question: Question, texts: Sequence[str], replies: Replies) -> Floats:
    """A column for each point, with NaN where the judge gave none that counts."""
    said = opinions(question, texts, replies, Vocabulary())  # Cleared or not, they show its skill.
    found = [[opinion.mark for opinion in row] for row in said]
    return np.array(found, np.float64).reshape(-1, len(question.points))
