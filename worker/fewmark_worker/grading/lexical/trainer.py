"""Fit the lexical model to one question's samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fewmark_shared.language import language_of
from fewmark_shared.records import HumanMark, Question
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.lexical.features import LexicalFeatures
from fewmark_worker.grading.lexical.process import OrdinalProcess, ProcessInputs
from fewmark_worker.grading.overrides import RuleOverrides, even, overlay, overrides_by_point
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.samples import MAX_STUDIED, MarkedAnswer, distinct, shuffled
from fewmark_worker.grading.scale import given_marks, likelihood, scales_of, split
from fewmark_worker.keys import AnswerKey
from fewmark_worker.method import Context, TrainingSet


@dataclass(frozen=True)
class PointFit:
    """`likelihood` is how well each level fits each sample; `counts`, how often each is met."""

    weights: Floats
    process: OrdinalProcess
    likelihood: Floats
    counts: Floats

    def loo_log_likelihoods(self) -> Floats:
        """The log chance of each sample's mark, by a process that has not seen it."""
        chances: Floats = (self.process.left_out().chances * self.likelihood).sum(1)
        logs: Floats = np.log(chances + 1e-3)
        return logs


@dataclass(frozen=True)
class LexicalFit:
    """`levels` has a row for each sample, and a column for each point."""

    points: Sequence[PointFit]
    levels: Integers

    def loo_log_likelihood(self) -> float:
        return float(np.sum([point.loo_log_likelihoods() for point in self.points]))


class _PointRules:
    """What the rules make of the samples on one point, before any marker overrides them."""

    def __init__(self, scale: Floats, checks: Sequence[CheckResult]) -> None:
        self.scale, self.checks = scale, checks
        self.marks = list(map(RuleOverrides(scale, [], []).rule_mark, checks))
        self.chances = overlay(even(scale, len(checks)), self.marks)

    def beside_prior(self, inputs: ProcessInputs) -> Floats:
        """Their chances, but an untrained process's where they are not sure."""
        forecast = OrdinalProcess.untrained(inputs, len(self.scale)).forecast(inputs)
        return overlay(forecast.chances, self.marks)


class Trainer:
    """A question's training set, with the samples (`marked`) that are to be learnt from."""

    def __init__(
        self,
        training_set: TrainingSet[Question, HumanMark],
        marked: Sequence[MarkedAnswer],
        parser: AnswerParser,
        seed: int,
        least_smoothing: float = 0.0,
    ) -> None:
        self.training_set, self.question = training_set, training_set.subject
        self.marked, self.parser = tuple(marked), parser
        self.seed, self.least_smoothing = seed, least_smoothing
        studied = marked[:MAX_STUDIED]
        self.samples = [sample.text for sample in studied]
        self.batch = shuffled({text.text for text in training_set.batch}, seed)
        self.scales = tuple(scales_of(self.question, marked))
        self._given = given_marks(self.question, studied)
        self._totals = np.array([sample.score for sample in studied])
        self._points = [
            _PointRules(scale, [parser.judge(text)[point] for text in self.samples])
            for point, scale in enumerate(self.scales)
        ]
        self.levels = self._split([point.chances for point in self._points])
        """The samples' levels, with totals split by the rules alone."""
        self.overrides = overrides_by_point(
            self.scales, [*map(parser.judge, self.samples)], self.levels
        )

    @classmethod
    def of(cls, training_set: TrainingSet[Question, HumanMark], context: Context) -> "Trainer":
        question, seed = training_set.subject, context.options.seed
        answers = [*(sample.text for sample in training_set.samples), *training_set.batch]
        texts = [question.text, *question.references, *(answer.text[:200] for answer in answers)]
        parser = AnswerParser(AnswerKey(question), language_of(texts), context.models)
        marked = distinct(training_set.samples, seed, parser.key.tells_apart)
        return cls(training_set, marked, parser, seed)

    def with_samples(self, marked: Sequence[MarkedAnswer], smoothing: float = 0.0) -> "Trainer":
        return Trainer(self.training_set, marked, self.parser, self.seed, smoothing)

    @property
    def rules_suffice(self) -> bool:
        return not any([*self.parser.key.prose, *(each.differ for each in self.overrides)])

    @cached_property
    def answers(self) -> list[str]:
        """Those that show what is usual, unmarked ones first. There is at least one."""
        return [text for text in (*self.batch, *self.samples) if text.strip()] or [""]

    @cached_property
    def features(self) -> LexicalFeatures:
        self.parser.check(self.answers)
        return LexicalFeatures.fit(self.question, self.samples, self.answers, self.parser)

    def phrasing(self) -> Phrasing:
        return Phrasing.of([self.parser.parse(text).words for text in self.answers])

    @cached_property
    def plain_fit(self) -> LexicalFit:
        return self.fit(0.0)

    def fit(self, shift: Floats | float) -> LexicalFit:
        """`shift` is added to the prior weights of the signals.

        Where markers gave only totals, each point in turn learns from what the others leave.
        """
        *usual, of_rules = self.features.prior_weights
        weights = [np.append(usual, of_rules * o.rule_weight) + shift for o in self.overrides]
        inputs = self.features.inputs(self.samples, self.parser, weights)
        chances = [point.chances for point in self._points]
        if totals_only := bool(np.isnan(self._given).any()):
            chances = list(map(_PointRules.beside_prior, self._points, inputs))
        for _ in range(constants.ROUNDS_ON_TOTALS if totals_only else 1):
            points = []
            for point, rules in enumerate(self._points):
                fits = likelihood(point, self.scales, chances, self._given, self._totals)
                beliefs = fits * (chances[point] + 1e-9)
                counts = (beliefs / beliefs.sum(1, keepdims=True)).sum(0)
                process = OrdinalProcess.fit(inputs[point], fits, counts, self.least_smoothing)
                points.append(PointFit(weights[point], process, fits, counts))
                if totals_only:
                    chances[point] = overlay(process.left_out().chances, rules.marks)
        return LexicalFit(points, self._split(chances))

    def _split(self, chances: Sequence[Floats]) -> Integers:
        return split(self.scales, chances, self._given, self._totals)
