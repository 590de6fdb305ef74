"""Mark answers with what was learnt of their question."""

from collections.abc import Sequence

import numpy as np

from fewmark_shared.errors import ModelError
from fewmark_shared.evidence.general import Cut
from fewmark_shared.records import Mark, Question, Text
from fewmark_worker.arithmetic import Rules
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer
from fewmark_worker.grading.gaussian.forecaster import Forecaster
from fewmark_worker.grading.gaussian.reasons import Reasons
from fewmark_worker.grading.gaussian.state import GraderState, ProcessState
from fewmark_worker.grading.gaussian.verdicts import Verdict, verdicts
from fewmark_worker.grading.lexical.features import LexicalFeatures, weigh
from fewmark_worker.grading.lexical.process import Forecast, OrdinalProcess
from fewmark_worker.grading.lexical.statistics import TermStatistics
from fewmark_worker.grading.policy import PendingMark, Policy, Prediction
from fewmark_worker.method import Context

_CHUNK = 1000


def load(artifact: Artifact, context: Context) -> "GaussianGrader":
    state = GraderState.of(artifact)
    parser = AnswerParser(Rules(state.question), state.language, context.models)
    forecaster = _restore(state, state.processes, parser) if state.processes else None
    return GaussianGrader(state, forecaster, parser)


class GaussianGrader:
    def __init__(
        self, state: GraderState, forecaster: Forecaster | None, parser: AnswerParser
    ) -> None:
        self._state, self._forecaster = state, forecaster
        self._rules, self._models = parser.rules, parser.models
        self._policy = Policy(state.policy_inputs, parser, state.max_error)
        self._reasons = Reasons(state, forecaster.features if forecaster else None, parser)

    def apply(self, question: Question, texts: Sequence[Text]) -> list[Mark]:
        if question.points != self._state.question.points:
            raise ModelError(f"question {question.id} has changed since this version learnt it")
        marks = []
        for start in range(0, len(texts), _CHUNK):
            parser = AnswerParser(self._rules, self._state.language, self._models)
            decisions = self.decide([text.text for text in texts[start : start + _CHUNK]], parser)
            marks += [pending.settle(self._state.threshold) for pending in decisions]
        return marks

    def decide(
        self, texts: Sequence[str], parser: AnswerParser, *, unseen: bool = False
    ) -> list[PendingMark]:
        """For at least one text."""
        answers = [parser.parse(text) for text in texts]
        rule_marks = [self._policy.rule_marks(parsed, unseen=unseen) for parsed in answers]
        forecasts: list[Forecast] = []
        cut = [False] * len(texts)
        if self._forecaster:
            ruled = np.array(
                [[rule_mark.confidence is not None for rule_mark in row] for row in rule_marks]
            )
            forecasts, cut = self._forecaster.forecast(texts, ruled, parser)
        found = zip(answers, verdicts(self._state, rule_marks, forecasts, cut), strict=True)
        return [self._decision(parsed, verdict, unseen=unseen) for parsed, verdict in found]

    def left_out(self, parser: AnswerParser) -> dict[str, PendingMark]:
        """By each distinct sample's text, what it would get if no copy of it had been marked."""
        state, decisions = self._state, {}
        if answers := [parser.parse(marked.text) for marked in state.studied]:
            rule_marks = [self._policy.rule_marks(parsed, unseen=True) for parsed in answers]
            forecasts = [p.left_out() for p in self._forecaster.full] if self._forecaster else []
            found = verdicts(
                state, rule_marks, forecasts, [parser.was_cut(r.text) for r in answers]
            )
            for parsed, verdict in zip(answers, found, strict=True):
                decisions[parsed.text] = self._decision(parsed, verdict, unseen=True)
        rest = [m.text for m in state.every_sample if m.text not in decisions]
        for start in range(0, len(rest), _CHUNK):
            texts = rest[start : start + _CHUNK]
            fresh = AnswerParser(self._rules, state.language, self._models)
            decisions.update(zip(texts, self.decide(texts, fresh, unseen=True), strict=True))
        return decisions

    def _decision(self, parsed: ParsedAnswer, verdict: Verdict, *, unseen: bool) -> PendingMark:
        if settled := self._policy.without_scorer(parsed, unseen=unseen):
            return settled
        prediction = Prediction(
            [point.mark for point in verdict.points],
            [point.chances for point in verdict.points],
            verdict.confidence,
            self._reasons.of(parsed, verdict.points),
            unread=[Cut()] if verdict.cut else [],
        )
        return self._policy.with_scorer(parsed, prediction, unseen=unseen)


def _restore(state: GraderState, processes: ProcessState, parser: AnswerParser) -> Forecaster:
    features = LexicalFeatures(
        processes.profile, TermStatistics(processes.profile.frequencies, state.question, parser)
    )
    texts = [marked.text for marked in state.studied]
    inputs = list(map(weigh, features.inputs(texts, parser, len(texts)), processes.weights))
    richer = processes.semantic.added_to(inputs, processes.semantic.samples)
    cheap, full = (
        list(map(OrdinalProcess, inputs, processes.cheap)),
        list(map(OrdinalProcess, richer, processes.full)),
    )
    return Forecaster(
        features,
        processes.semantic,
        state.scales,
        processes.weights,
        cheap,
        full,
        processes.cascade,
    )
