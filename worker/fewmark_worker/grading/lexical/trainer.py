"""Learn from one question's samples with the cheap features. `fit` and `suggest` start here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fewmark_shared.language import language_of
from fewmark_shared.records import HumanMark, Question
from fewmark_worker.arithmetic import Rules
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.lexical.features import WEIGHTS, LexicalFeatures, weigh
from fewmark_worker.grading.lexical.process import OrdinalProcess, ProcessInputs
from fewmark_worker.grading.overrides import RuleOverrides, even, overlay
from fewmark_worker.grading.samples import MAX_STUDIED, MarkedAnswer, shuffled
from fewmark_worker.grading.scale import given_marks, likelihood, scales_of, split
from fewmark_worker.method import Context, TrainingSet

_ROUNDS = 3


def parser_for(training_set: TrainingSet[Question, HumanMark], context: Context) -> AnswerParser:
    question = training_set.subject
    references = [reference for point in question.points for reference in point.references]
    answers = [*(sample.text for sample in training_set.samples), *training_set.batch]
    language = language_of([question.text, *references, *(a.text[:200] for a in answers)])
    return AnswerParser(Rules(question), language, context.models)


@dataclass(frozen=True)
class LexicalFit:
    """The sequences have an item for each point, and `levels` a column."""

    weights: Sequence[Floats]
    processes: Sequence[OrdinalProcess]
    likelihoods: Sequence[Floats]
    counts: Sequence[Floats]
    levels: Integers

    def loo_log_likelihood(self) -> float:
        """The log chance of the samples' marks, each by a process that has not seen it."""
        pairs = zip(self.processes, self.likelihoods, strict=True)
        chances = [(process.left_out().chances * fits).sum(1) for process, fits in pairs]
        return float(np.log(np.add(chances, 1e-3)).sum())


class Trainer:
    def __init__(
        self,
        training_set: TrainingSet[Question, HumanMark],
        marked: Sequence[MarkedAnswer],
        parser: AnswerParser,
        seed: int,
        least_smoothing: float = 0.0,
    ) -> None:
        self.least_smoothing = least_smoothing
        self.question, self.marked, self.parser = training_set.subject, marked, parser
        studied = marked[:MAX_STUDIED]
        self.samples = [sample.text for sample in studied]
        self.batch = shuffled({text.text for text in training_set.batch}, seed)
        self.scales = scales_of(self.question, marked)
        self._given = given_marks(self.question, studied)
        self._totals = np.array([sample.score for sample in studied])
        self._judged = [
            [parser.judge(text)[point] for text in self.samples]
            for point in range(len(self.scales))
        ]
        self._rule_marks = [
            list(map(RuleOverrides(scale, [], []).rule_mark, judged))
            for scale, judged in zip(self.scales, self._judged, strict=True)
        ]
        self._ruled = [
            overlay(even(scale, len(studied)), rule_marks)
            for scale, rule_marks in zip(self.scales, self._rule_marks, strict=True)
        ]
        self.levels = split(self.scales, self._ruled, self._given, self._totals)
        """The samples' levels, with totals split by the rules alone."""
        self.overrides = list(map(RuleOverrides, self.scales, self._judged, self.levels.T.tolist()))

    @property
    def rules_suffice(self) -> bool:
        numeric = all(not check.prose for check in self.parser.judge(""))
        return numeric and not any(overrides.differ for overrides in self.overrides)

    @cached_property
    def answers(self) -> list[str]:
        """Those that show what is usual, unmarked ones first. There is at least one."""
        return [text for text in (*self.batch, *self.samples) if text.strip()] or [""]

    @cached_property
    def features(self) -> LexicalFeatures:
        return LexicalFeatures.survey(self.question, self.samples, self.answers, self.parser)

    def inputs(self, texts: Sequence[str], weights: Sequence[Floats]) -> list[ProcessInputs]:
        return list(
            map(weigh, self.features.inputs(texts, self.parser, len(self.samples)), weights)
        )

    def learn(self, lean: Floats | float = 0.0) -> LexicalFit:
        """`lean` is added to the usual weights of the signals.

        Where markers gave only totals, each point in turn learns from what the others leave.
        """
        weights = [
            np.append(WEIGHTS[:-1], WEIGHTS[-1] * h.rule_weight) + lean for h in self.overrides
        ]
        inputs, chances = self.inputs(self.samples, weights), list(self._ruled)
        totals_only = bool(np.isnan(self._given).any())
        if totals_only:
            for point, scale in enumerate(self.scales):
                untrained = OrdinalProcess.untrained(inputs[point], len(scale)).forecast(
                    inputs[point]
                )
                chances[point] = overlay(untrained.chances, self._rule_marks[point])
        for _ in range(_ROUNDS if totals_only else 1):
            processes, likelihoods, counts = [], [], []
            for point, rule_marks in enumerate(self._rule_marks):
                fits = likelihood(point, self.scales, chances, self._given, self._totals)
                beliefs = fits * (chances[point] + 1e-9)
                counts.append((beliefs / beliefs.sum(1, keepdims=True)).sum(0))
                likelihoods.append(fits)
                processes.append(
                    OrdinalProcess.fit(inputs[point], fits, counts[-1], self.least_smoothing)
                )
                if totals_only:
                    chances[point] = overlay(processes[-1].left_out().chances, rule_marks)
        levels = split(self.scales, chances, self._given, self._totals)
        return LexicalFit(weights, processes, likelihoods, counts, levels)
