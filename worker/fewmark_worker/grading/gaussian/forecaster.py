"""The cascade: a cheap process settles the clear answers, and the encoder sees only the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fewmark_shared.options import Options
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.lexical.features import LexicalFeatures, SemanticFeatures, weigh
from fewmark_worker.grading.lexical.process import Forecast, OrdinalProcess
from fewmark_worker.grading.lexical.trainer import LexicalFit, Trainer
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

    features: LexicalFeatures
    semantic: SemanticFeatures
    scales: Sequence[Floats]
    weights: Sequence[Floats]
    cheap: Sequence[OrdinalProcess]
    full: Sequence[OrdinalProcess]
    cascade: bool

    @classmethod
    def fit(cls, trainer: Trainer, lexical: LexicalFit, options: Options) -> "Forecaster":
        """Learn again what the cheap processes learnt, now with the encoder."""
        parser, usual = trainer.parser, trainer.answers[:_SURVEYED]
        encoder = parser.models.pin(options.encoder or DEFAULT_ENCODERS[parser.language])
        semantic = SemanticFeatures.survey(
            trainer.question, trainer.samples, usual, parser, encoder
        )
        cheap = lexical.processes
        richer = semantic.added_to([process.samples for process in cheap], semantic.samples)
        fit = partial(OrdinalProcess.fit, least_smoothing=trainer.least_smoothing)
        full = list(map(fit, richer, lexical.likelihoods, lexical.counts))
        cascade = bool(trainer.samples) and not options.full
        return cls(
            trainer.features, semantic, trainer.scales, lexical.weights, cheap, full, cascade
        )

    def forecast(
        self, texts: Sequence[str], ruled: Flags, parser: AnswerParser
    ) -> tuple[list[Forecast], list[bool]]:
        """Each point's forecast, and whether each text's rests on only a part of it.

        `ruled` has a column for each point, true where the rules need no second opinion.
        """
        unweighed = self.features.inputs(texts, parser, len(self.semantic.samples))
        inputs = list(map(weigh, unweighed, self.weights))
        forecasts = list(map(OrdinalProcess.forecast, self.cheap, inputs))
        clear = np.column_stack(list(map(_clear, self.scales, forecasts)))
        clear &= np.array([self.cascade and len(text) < _ALWAYS_READ for text in texts])[:, None]
        blank = np.array([not text.strip() for text in texts])
        doubtful = ~((clear | ruled).all(1) | blank)
        if len(rows := np.flatnonzero(doubtful)):
            vectors = parser.vectors([texts[row] for row in rows.tolist()], self.semantic.encoder)
            richer = self.semantic.added_to([some.take(rows) for some in inputs], vectors)
            for forecast, better in zip(
                forecasts, map(OrdinalProcess.forecast, self.full, richer), strict=True
            ):
                forecast.chances[rows], forecast.nearest[rows] = better.chances, better.nearest
        return forecasts, (doubtful & [*map(parser.was_cut, texts)]).tolist()


def _clear(scale: Floats, forecast: Forecast) -> Flags:
    clear: Flags = (forecast.chances @ agreement(scale, scale, scale[-1])).max(1) >= _CLEAR
    return clear
