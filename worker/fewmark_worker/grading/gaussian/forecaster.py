"""The cascade: a cheap process settles the clear answers, and the encoder sees only the rest."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fewmark_worker.arrays import Flags, Floats, Integers
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.lexical.features import LexicalFeatures
from fewmark_worker.grading.lexical.process import NEAREST, Forecast, OrdinalProcess, ProcessInputs
from fewmark_worker.grading.lexical.statistics import TermStatistics
from fewmark_worker.grading.overrides import even
from fewmark_worker.grading.scale import agreement


class Forecaster:
    """`full` has a process for each point."""

    def __init__(self, state: GraderState, parser: AnswerParser) -> None:
        processes = state.processes
        assert processes, "the rules alone mark this question"
        self.scales, self._processes, self._semantic = state.scales, processes, processes.semantic
        statistics = TermStatistics(processes.profile.frequencies, state.question, parser)
        self.features = LexicalFeatures(processes.profile, statistics, len(state.studied))
        self._samples = samples = self._lexical([marked.text for marked in state.studied], parser)
        if self._semantic:
            samples = self._semantic.added_to(samples, self._semantic.samples)
        self.full = list(map(OrdinalProcess, samples, [point.full for point in processes.points]))

    def inputs(self, texts: Sequence[str], parser: AnswerParser) -> list[ProcessInputs]:
        """Of the full processes."""
        return self._with_meaning(self._lexical(texts, parser), texts, parser)

    def forecast(
        self, texts: Sequence[str], ruled: Flags, parser: AnswerParser
    ) -> tuple[list[Forecast], list[bool]]:
        """Each point's forecast, and whether each text's rests on only a part of it.

        `ruled` has a column for each point, true where the rules need no second opinion.
        There is no forecast to speak of for a blank text, or one that they settle whole.
        """
        nearest = len(texts), min(NEAREST, len(self._samples[0].mean))
        forecasts = [Forecast(even(s, len(texts)), np.zeros(nearest, int)) for s in self.scales]
        cut = np.zeros(len(texts), np.bool_)
        blank = np.array([not text.strip() for text in texts])
        rows = np.flatnonzero(~(ruled.all(1) | blank))
        inputs = self._lexical([texts[row] for row in rows.tolist()], parser)
        if self._processes.cascade and self._semantic:
            _fill(forecasts, rows, self._cheap, inputs)
            short = np.array([len(text) < constants.ALWAYS_ENCODED for text in texts])
            clear = np.column_stack(list(map(_clear, self.scales, forecasts))) & short[:, None]
            doubtful = np.flatnonzero(~(clear | ruled).all(1)[rows])
            rows, inputs = rows[doubtful], [some.take(doubtful) for some in inputs]
        if left := [texts[row] for row in rows.tolist()]:
            _fill(forecasts, rows, self.full, self._with_meaning(inputs, left, parser))
            cut[rows] = [*map(parser.was_cut, left)]
        return forecasts, cut.tolist()

    @cached_property
    def _cheap(self) -> list[OrdinalProcess]:
        return list(map(OrdinalProcess, self._samples, [p.cheap for p in self._processes.points]))

    def _lexical(self, texts: Sequence[str], parser: AnswerParser) -> list[ProcessInputs]:
        return self.features.inputs(texts, parser, [p.weights for p in self._processes.points])

    def _with_meaning(
        self, inputs: list[ProcessInputs], texts: Sequence[str], parser: AnswerParser
    ) -> list[ProcessInputs]:
        if not self._semantic:
            return inputs
        return self._semantic.added_to(inputs, self._semantic.encode(texts, parser))


def _fill(
    forecasts: Sequence[Forecast],
    rows: Integers,
    processes: Sequence[OrdinalProcess],
    inputs: Sequence[ProcessInputs],
) -> None:
    for forecast, process, some in zip(forecasts, processes, inputs, strict=True):
        forecast.chances[rows], forecast.nearest[rows] = process.forecast(some)


def _clear(scale: Floats, forecast: Forecast) -> Flags:
    right: Floats = (forecast.chances @ agreement(scale, scale, scale[-1])).max(1)
    return right >= constants.CLEAR_WITHOUT_ENCODER
