"""The cascade: a cheap process settles the clear answers, and the encoder sees only the rest."""

from collections.abc import Sequence

import numpy as np

from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.lexical.features import LexicalFeatures
from fewmark_worker.grading.lexical.process import Forecast, OrdinalProcess, ProcessInputs
from fewmark_worker.grading.lexical.statistics import TermStatistics
from fewmark_worker.grading.scale import agreement


class Forecaster:
    """`cheap` and `full` have a process for each point."""

    def __init__(self, state: GraderState, parser: AnswerParser) -> None:
        processes = state.processes
        assert processes, "the rules alone mark this question"
        self.scales, self._processes, self.semantic = state.scales, processes, processes.semantic
        statistics = TermStatistics(processes.profile.frequencies, state.question, parser)
        self.features = LexicalFeatures(processes.profile, statistics, len(state.studied))
        samples = self.inputs([marked.text for marked in state.studied], parser)
        richer = self.semantic.added_to(samples, self.semantic.samples)
        self.cheap = list(map(OrdinalProcess, samples, [point.cheap for point in processes.points]))
        self.full = list(map(OrdinalProcess, richer, [point.full for point in processes.points]))

    def inputs(self, texts: Sequence[str], parser: AnswerParser) -> list[ProcessInputs]:
        """Of the cheap processes."""
        return self.features.inputs(texts, parser, [p.weights for p in self._processes.points])

    def forecast(
        self, texts: Sequence[str], ruled: Flags, parser: AnswerParser
    ) -> tuple[list[Forecast], list[bool]]:
        """Each point's forecast, and whether each text's rests on only a part of it.

        `ruled` has a column for each point, true where the rules need no second opinion.
        """
        inputs = self.inputs(texts, parser)
        forecasts = list(map(OrdinalProcess.forecast, self.cheap, inputs))
        short = np.array([len(text) < constants.ALWAYS_ENCODED for text in texts])
        clear = np.column_stack(list(map(_clear, self.scales, forecasts)))
        clear &= short[:, None] & self._processes.cascade
        blank = np.array([not text.strip() for text in texts])
        doubtful = ~((clear | ruled).all(1) | blank)
        if len(rows := np.flatnonzero(doubtful)):
            encodings = self.semantic.encode([texts[row] for row in rows.tolist()], parser)
            richer = self.semantic.added_to([some.take(rows) for some in inputs], encodings)
            for forecast, process, some in zip(forecasts, self.full, richer, strict=True):
                forecast.chances[rows], forecast.nearest[rows] = process.forecast(some)
        return forecasts, (doubtful & [*map(parser.was_cut, texts)]).tolist()


def _clear(scale: Floats, forecast: Forecast) -> Flags:
    right: Floats = (forecast.chances @ agreement(scale, scale, scale[-1])).max(1)
    return right >= constants.CLEAR_WITHOUT_ENCODER
