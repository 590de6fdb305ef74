"""Mark answers with what was learnt of their question."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from fewmark_shared.errors import ModelError
from fewmark_shared.evidence.general import Cut
from fewmark_shared.records import Mark, Question, Text
from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer
from fewmark_worker.grading.gaussian.explaining.parts import finished, points_in_doubt
from fewmark_worker.grading.gaussian.explaining.reasons import Reasons
from fewmark_worker.grading.gaussian.forecaster import Forecaster
from fewmark_worker.grading.gaussian.guesses import first_guesses
from fewmark_worker.grading.gaussian.judging.reader import SecondReader
from fewmark_worker.grading.gaussian.rounding import choose
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.lexical.process import Forecast
from fewmark_worker.grading.overrides import RuleMark, even, overlay
from fewmark_worker.grading.policy import PendingMark, Policy, Prediction
from fewmark_worker.grading.policy.suspected import unless_suspected
from fewmark_worker.grading.scale import confidences
from fewmark_worker.keys import AnswerKey
from fewmark_worker.method import Context, Replies

_CHUNK = 1000


def load(artifact: Artifact, context: Context) -> "GaussianGrader":
    state = GraderState.of(artifact)
    key = AnswerKey(state.question, by_part=state.by_part)
    parser = AnswerParser(key, state.language, context.models, state.sentences)
    return GaussianGrader(state, parser, context.replies)


class GaussianGrader:
    def __init__(
        self, state: GraderState, parser: AnswerParser, replies: Replies | None = None
    ) -> None:
        self._state, self._key, self._models = state, parser.key, parser.models
        self.forecaster = Forecaster(state, parser) if state.processes else None
        self._policy = Policy(state, parser, state.max_error, state.peer_marks)
        self._reasons = Reasons(state, self.forecaster, parser)
        self.reader = None
        if state.judge and replies:
            processes = self.forecaster.full if self.forecaster and state.studied else []
            self.reader = SecondReader(state, [p.left_out().chances for p in processes], replies)

    def apply(self, question: Question, texts: Sequence[Text]) -> list[Mark]:
        if question.points != self._state.given.points:
            raise ModelError(f"question {question.id} has changed since this version learnt it")
        found = self._state.calibrated([*self._in_chunks([t.text for t in texts], unseen=False)])
        threshold = self._state.final_threshold if self.reader else self._state.threshold
        return [finished(pending.settle(threshold), self._state) for pending in found]

    def decide(
        self, texts: Sequence[str], parser: AnswerParser, *, unseen: bool = False
    ) -> Iterator[PendingMark]:
        """For at least one text."""
        answers = parser.check(texts)
        rule_marks = [self._policy.rule_marks(parsed, unseen=unseen) for parsed in answers]
        forecasts: list[Forecast] = []
        cut = [False] * len(texts)
        if self.forecaster:
            ruled = np.array([[mark.confidence is not None for mark in row] for row in rule_marks])
            forecasts, cut = self.forecaster.forecast(texts, ruled, parser)
        return self._pending(answers, rule_marks, forecasts, cut, unseen=unseen)

    def left_out(self, parser: AnswerParser) -> dict[str, PendingMark]:
        """By each distinct sample's text, what it would get if no copy of it had been marked."""
        texts, found = [marked.text for marked in self._state.studied], {}
        if answers := parser.check(texts):
            rule_marks = [self._policy.rule_marks(parsed, unseen=True) for parsed in answers]
            forecasts = [p.left_out() for p in self.forecaster.full] if self.forecaster else []
            cut = list(map(parser.was_cut, texts))
            pending = self._pending(answers, rule_marks, forecasts, cut, unseen=True)
            found = dict(zip(texts, pending, strict=True))
        rest = [marked.text for marked in self._state.every_sample if marked.text not in found]
        return found | dict(zip(rest, self._in_chunks(rest, unseen=True), strict=True))

    def open_points(self, texts: Sequence[str]) -> list[list[int]]:
        """For each text, as if it were no sample, the points that the rules do not settle."""
        parser = AnswerParser(self._key, self._state.language, self._models)
        marks = (self._policy.rule_marks(parsed, unseen=True) for parsed in parser.check(texts))
        return [[point for point, mark in enumerate(row) if mark.is_open] for row in marks]

    def _in_chunks(self, texts: Sequence[str], *, unseen: bool) -> Iterator[PendingMark]:
        for start in range(0, len(texts), _CHUNK):
            parser = AnswerParser(
                self._key, self._state.language, self._models, self._state.sentences
            )
            yield from self.decide(texts[start : start + _CHUNK], parser, unseen=unseen)

    def _pending(
        self,
        answers: Sequence[ParsedAnswer],
        rule_marks: Sequence[Sequence[RuleMark]],
        forecasts: Sequence[Forecast],
        cut: Sequence[bool],
        *,
        unseen: bool,
    ) -> Iterator[PendingMark]:
        """`rule_marks` has a row for each answer. Without processes there are no `forecasts`."""
        by_point = enumerate(zip(*rule_marks, strict=True))
        combined = (self._combined(point, answers, own, forecasts) for point, own in by_point)
        marks, chances = zip(*combined, strict=True)
        sure = confidences(self._state.scales, chances, np.sum(marks, axis=0)).tolist()
        given, similar = np.transpose(marks).tolist(), [f.nearest.tolist() for f in forecasts]
        said = self.reader.opinions(answers) if self.reader else []
        for row, parsed in enumerate(answers):
            if settled := self._policy.without_scorer(parsed, unseen=unseen):
                yield self._reasons.for_copy(parsed, settled)
                continue
            own, unread, ruled = given[row], [Cut()] if cut[row] else [], rule_marks[row]
            prediction = Prediction(own, [c[row] for c in chances], sure[row], [], unread)
            nearest = [column[row] for column in similar]
            decide = partial(self._decided, parsed, ruled, nearest, unseen=unseen)
            if reader := self.reader:
                yield reader.decided(parsed, prediction, ruled, said[row], decide, unseen=unseen)
            else:
                yield decide(prediction)

    def _decided(
        self,
        parsed: ParsedAnswer,
        ruled: Sequence[RuleMark],
        nearest: Sequence[Sequence[int]],
        prediction: Prediction,
        *,
        unseen: bool,
    ) -> PendingMark:
        evidence = self._reasons.of(parsed, prediction.marks, ruled, nearest)
        evidence += prediction.evidence
        evidence += points_in_doubt(self._state, prediction.marks, prediction.chances, ruled)
        prediction = prediction._replace(evidence=evidence)
        pending = self._policy.with_scorer(parsed, prediction, ruled, unseen=unseen)
        pending = self._reasons.for_copy(parsed, pending)
        return unless_suspected(pending, parsed, self._state.question, self._state.suspected)

    def _combined(
        self,
        point: int,
        answers: Sequence[ParsedAnswer],
        rule_marks: Sequence[RuleMark],
        forecasts: Sequence[Forecast],
    ) -> tuple[Floats, Floats]:
        """Each answer's mark and chances on one point: the rules' if any, else the process's."""
        scale, processes = self._state.scales[point], self._state.processes
        chances, levels = even(scale, len(rule_marks)), [0] * len(rule_marks)
        if processes:
            chances = forecasts[point].chances
            levels = choose(scale, chances, processes.points[point].distribution).tolist()
            if not self._state.marked:
                levels = first_guesses(self._state, point, answers) or levels
        pairs = zip(levels, rule_marks, strict=True)
        given = [own if ruled.level is None else ruled.level for own, ruled in pairs]
        return scale[given], overlay(chances, rule_marks)
