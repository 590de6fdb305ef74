"""Learn from one question's samples with the cheap features. `fit` and `suggest` start here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fewmark_shared.language import language_of
from fewmark_shared.records import HumanMark, Question
from fewmark_worker.arithmetic import Rules
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.grading.features import WEIGHTS, Features, weigh
from fewmark_worker.grading.habits import Habits, even, overlay
from fewmark_worker.grading.process import Inputs, Process
from fewmark_worker.grading.reader import Reader
from fewmark_worker.grading.samples import MAX_STUDIED, Marked, shuffled
from fewmark_worker.grading.scale import given_marks, likelihood, scales_of, split
from fewmark_worker.method import Context, TrainingSet

_ROUNDS = 3


def reader_for(training_set: TrainingSet[Question, HumanMark], context: Context) -> Reader:
    question = training_set.subject
    references = [reference for point in question.points for reference in point.references]
    answers = [*(sample.text for sample in training_set.samples), *training_set.batch]
    language = language_of([question.text, *references, *(a.text[:200] for a in answers)])
    return Reader(Rules(question), language, context.models)


@dataclass(frozen=True)
class Outcome:
    """The sequences have an item for each point, and `levels` a column."""

    weights: Sequence[Floats]
    processes: Sequence[Process]
    likelihoods: Sequence[Floats]
    counts: Sequence[Floats]
    levels: Integers

    def foresight(self) -> float:
        """The log chance of the samples' marks, each by a process that has not seen it."""
        pairs = zip(self.processes, self.likelihoods, strict=True)
        chances = [(process.left_out().chances * fits).sum(1) for process, fits in pairs]
        return float(np.log(np.add(chances, 1e-3)).sum())


class Course:
    def __init__(
        self,
        training_set: TrainingSet[Question, HumanMark],
        marked: Sequence[Marked],
        reader: Reader,
        seed: int,
        least_blur: float = 0.0,
    ) -> None:
        self.least_blur = least_blur
        self.question, self.marked, self.reader = training_set.subject, marked, reader
        studied = marked[:MAX_STUDIED]
        self.samples = [sample.text for sample in studied]
        self.batch = shuffled({text.text for text in training_set.batch}, seed)
        self.scales = scales_of(self.question, marked)
        self._given = given_marks(self.question, studied)
        self._totals = np.array([sample.score for sample in studied])
        self._judged = [
            [reader.judge(text)[point] for text in self.samples]
            for point in range(len(self.scales))
        ]
        self._rulings = [
            list(map(Habits(scale, [], []).ruling, judged))
            for scale, judged in zip(self.scales, self._judged, strict=True)
        ]
        self._ruled = [
            overlay(even(scale, len(studied)), rulings)
            for scale, rulings in zip(self.scales, self._rulings, strict=True)
        ]
        self.levels = split(self.scales, self._ruled, self._given, self._totals)
        """The samples' levels, with totals split by the rules alone."""
        self.habits = list(map(Habits, self.scales, self._judged, self.levels.T.tolist()))

    @property
    def rules_suffice(self) -> bool:
        numeric = all(not check.prose for check in self.reader.judge(""))
        return numeric and not any(habits.differ for habits in self.habits)

    @cached_property
    def answers(self) -> list[str]:
        """Those that show what is usual, unmarked ones first. There is at least one."""
        return [text for text in (*self.batch, *self.samples) if text.strip()] or [""]

    @cached_property
    def features(self) -> Features:
        return Features.survey(self.question, self.samples, self.answers, self.reader)

    def inputs(self, texts: Sequence[str], weights: Sequence[Floats]) -> list[Inputs]:
        return list(
            map(weigh, self.features.inputs(texts, self.reader, len(self.samples)), weights)
        )

    def learn(self, lean: Floats | float = 0.0) -> Outcome:
        """`lean` is added to the usual weights of the signals.

        Where markers gave only totals, each point in turn learns from what the others leave.
        """
        weights = [np.append(WEIGHTS[:-1], WEIGHTS[-1] * h.faith) + lean for h in self.habits]
        inputs, chances = self.inputs(self.samples, weights), list(self._ruled)
        totals_only = bool(np.isnan(self._given).any())
        if totals_only:
            for point, scale in enumerate(self.scales):
                untaught = Process.untaught(inputs[point], len(scale)).forecast(inputs[point])
                chances[point] = overlay(untaught.chances, self._rulings[point])
        for _ in range(_ROUNDS if totals_only else 1):
            processes, likelihoods, counts = [], [], []
            for point, rulings in enumerate(self._rulings):
                fits = likelihood(point, self.scales, chances, self._given, self._totals)
                beliefs = fits * (chances[point] + 1e-9)
                counts.append((beliefs / beliefs.sum(1, keepdims=True)).sum(0))
                likelihoods.append(fits)
                processes.append(Process.fit(inputs[point], fits, counts[-1], self.least_blur))
                if totals_only:
                    chances[point] = overlay(processes[-1].left_out().chances, rulings)
        levels = split(self.scales, chances, self._given, self._totals)
        return Outcome(weights, processes, likelihoods, counts, levels)
