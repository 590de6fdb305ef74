"""The cascade: a cheap process settles the clear answers, and the encoder sees only the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fewmark_shared.options import Options
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.grading.course import Course, Outcome
from fewmark_worker.grading.features import Features, Meaning, weigh
from fewmark_worker.grading.process import Forecast, Process
from fewmark_worker.grading.reader import Reader
from fewmark_worker.grading.scale import agreement
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS

_SURVEYED = 100
"""Answers that are encoded only to learn what is usual."""
_CLEAR = 0.75
_ALWAYS_READ = 500
"""From this many characters on, a text may be too long for the encoder, which alone can tell."""


@dataclass(frozen=True)
class Forecaster:
    """The sequences have an item for each point."""

    features: Features
    meaning: Meaning
    scales: Sequence[Floats]
    weights: Sequence[Floats]
    cheap: Sequence[Process]
    full: Sequence[Process]
    cascade: bool

    @classmethod
    def fit(cls, course: Course, outcome: Outcome, options: Options) -> "Forecaster":
        """Learn again what the cheap processes learnt, now with the encoder."""
        reader, usual = course.reader, course.answers[:_SURVEYED]
        encoder = reader.models.pin(options.encoder or DEFAULT_ENCODERS[reader.language])
        meaning = Meaning.survey(course.question, course.samples, usual, reader, encoder)
        cheap = outcome.processes
        richer = meaning.added_to([process.samples for process in cheap], meaning.samples)
        fit = partial(Process.fit, least_blur=course.least_blur)
        full = list(map(fit, richer, outcome.likelihoods, outcome.counts))
        cascade = bool(course.samples) and not options.full
        return cls(course.features, meaning, course.scales, outcome.weights, cheap, full, cascade)

    def forecast(
        self, texts: Sequence[str], ruled: Flags, reader: Reader
    ) -> tuple[list[Forecast], list[bool]]:
        """Each point's forecast, and whether each text's rests on only a part of it.

        `ruled` has a column for each point, true where the rules need no second opinion.
        """
        unweighed = self.features.inputs(texts, reader, len(self.meaning.samples))
        inputs = list(map(weigh, unweighed, self.weights))
        forecasts = list(map(Process.forecast, self.cheap, inputs))
        clear = np.column_stack(list(map(_clear, self.scales, forecasts)))
        clear &= np.array([self.cascade and len(text) < _ALWAYS_READ for text in texts])[:, None]
        blank = np.array([not text.strip() for text in texts])
        doubtful = ~((clear | ruled).all(1) | blank)
        if len(rows := np.flatnonzero(doubtful)):
            vectors = reader.vectors([texts[row] for row in rows.tolist()], self.meaning.encoder)
            richer = self.meaning.added_to([some.take(rows) for some in inputs], vectors)
            for forecast, better in zip(
                forecasts, map(Process.forecast, self.full, richer), strict=True
            ):
                forecast.chances[rows], forecast.nearest[rows] = better.chances, better.nearest
        return forecasts, (doubtful & [*map(reader.was_cut, texts)]).tolist()


def _clear(scale: Floats, forecast: Forecast) -> Flags:
    clear: Flags = (forecast.chances @ agreement(scale, scale, scale[-1])).max(1) >= _CLEAR
    return clear
