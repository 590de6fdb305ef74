"""Mark answers with what was learnt of their question."""

from collections.abc import Sequence

import numpy as np

from fewmark_shared.errors import ModelError
from fewmark_shared.evidence.general import Cut
from fewmark_shared.records import Mark, Question, Text
from fewmark_worker.arithmetic import Rules
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.features import Features, weigh
from fewmark_worker.grading.forecaster import Forecaster
from fewmark_worker.grading.learnt import Learnt, Study, unpack
from fewmark_worker.grading.lexicon import Lexicon
from fewmark_worker.grading.policy import Decision, Policy, Prediction
from fewmark_worker.grading.process import Forecast, Process
from fewmark_worker.grading.reader import Reader, Reading
from fewmark_worker.grading.reasons import Reasons
from fewmark_worker.grading.verdicts import Verdict, verdicts
from fewmark_worker.method import Context

_CHUNK = 1000


def load(artifact: Artifact, context: Context) -> "Grader":
    learnt = unpack(artifact)
    reader = Reader(Rules(learnt.question), learnt.language, context.models)
    forecaster = _restore(learnt, learnt.study, reader) if learnt.study else None
    return Grader(learnt, forecaster, reader)


class Grader:
    def __init__(self, learnt: Learnt, forecaster: Forecaster | None, reader: Reader) -> None:
        self._learnt, self._forecaster = learnt, forecaster
        self._rules, self._models = reader.rules, reader.models
        self._policy = Policy(learnt.precedents, reader, learnt.max_error)
        self._reasons = Reasons(learnt, forecaster.features if forecaster else None, reader)

    def apply(self, question: Question, texts: Sequence[Text]) -> list[Mark]:
        if question.points != self._learnt.question.points:
            raise ModelError(f"question {question.id} has changed since this version learnt it")
        marks = []
        for start in range(0, len(texts), _CHUNK):
            reader = Reader(self._rules, self._learnt.language, self._models)
            decisions = self.decide([text.text for text in texts[start : start + _CHUNK]], reader)
            marks += [decision.settle(self._learnt.threshold) for decision in decisions]
        return marks

    def decide(
        self, texts: Sequence[str], reader: Reader, *, unseen: bool = False
    ) -> list[Decision]:
        """For at least one text."""
        readings = [reader.read(text) for text in texts]
        rulings = [self._policy.rulings(reading, unseen=unseen) for reading in readings]
        forecasts: list[Forecast] = []
        cut = [False] * len(texts)
        if self._forecaster:
            ruled = np.array([[ruling.confidence is not None for ruling in row] for row in rulings])
            forecasts, cut = self._forecaster.forecast(texts, ruled, reader)
        found = zip(readings, verdicts(self._learnt, rulings, forecasts, cut), strict=True)
        return [self._decision(reading, verdict, unseen=unseen) for reading, verdict in found]

    def left_out(self, reader: Reader) -> dict[str, Decision]:
        """By each distinct sample's text, what it would get if no copy of it had been marked."""
        learnt, decisions = self._learnt, {}
        if readings := [reader.read(marked.text) for marked in learnt.studied]:
            rulings = [self._policy.rulings(reading, unseen=True) for reading in readings]
            forecasts = [p.left_out() for p in self._forecaster.full] if self._forecaster else []
            found = verdicts(learnt, rulings, forecasts, [reader.was_cut(r.text) for r in readings])
            for reading, verdict in zip(readings, found, strict=True):
                decisions[reading.text] = self._decision(reading, verdict, unseen=True)
        rest = [m.text for m in learnt.every_sample if m.text not in decisions]
        for start in range(0, len(rest), _CHUNK):
            texts = rest[start : start + _CHUNK]
            fresh = Reader(self._rules, learnt.language, self._models)
            decisions.update(zip(texts, self.decide(texts, fresh, unseen=True), strict=True))
        return decisions

    def _decision(self, reading: Reading, verdict: Verdict, *, unseen: bool) -> Decision:
        if settled := self._policy.without_scorer(reading, unseen=unseen):
            return settled
        prediction = Prediction(
            [point.mark for point in verdict.points],
            [point.chances for point in verdict.points],
            verdict.confidence,
            self._reasons.of(reading, verdict.points),
            unread=[Cut()] if verdict.cut else [],
        )
        return self._policy.with_scorer(reading, prediction, unseen=unseen)


def _restore(learnt: Learnt, study: Study, reader: Reader) -> Forecaster:
    features = Features(study.profile, Lexicon(study.profile.census, learnt.question, reader))
    texts = [marked.text for marked in learnt.studied]
    inputs = list(map(weigh, features.inputs(texts, reader, len(texts)), study.weights))
    richer = study.meaning.added_to(inputs, study.meaning.samples)
    cheap, full = list(map(Process, inputs, study.cheap)), list(map(Process, richer, study.full))
    return Forecaster(
        features, study.meaning, learnt.scales, study.weights, cheap, full, study.cascade
    )
