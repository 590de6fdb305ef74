"""Turn answers into the inputs of each point's process.

Wording and arithmetic are cheap to read. Meaning needs the encoder, and is added to them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct

from fewmark_shared.options import Pretrained
from fewmark_shared.records import Question
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.lexical import prior
from fewmark_worker.grading.lexical.prior import Standardiser
from fewmark_worker.grading.lexical.process import ProcessInputs
from fewmark_worker.grading.lexical.statistics import DocumentFrequencies, TermStatistics

WEIGHTS, SPREADS = np.array([*prior.WORDING.values(), *prior.FINDINGS.values(), prior.RULES]).T
"""Of the cheap signals. The last is the share that the rules give."""

_MEANING_WEIGHTS, _MEANING_SPREADS = np.array(list(prior.MEANING.values())).T
_PASS_MARK_IN_WORDING, _PASS_MARK_IN_MEANING = 0.3, 0.6


class PointProfile(Struct, frozen=True):
    discrimination: Floats
    wording: Standardiser
    usual_findings: Floats


class BatchProfile(Struct, frozen=True):
    """What is usual among a question's answers, marked or not."""

    frequencies: DocumentFrequencies
    points: tuple[PointProfile, ...]


class LexicalFeatures:
    def __init__(self, profile: BatchProfile, statistics: TermStatistics) -> None:
        self.profile, self.statistics = profile, statistics

    @classmethod
    def survey(
        cls,
        question: Question,
        samples: Sequence[str],
        answers: Sequence[str],
        parser: AnswerParser,
    ) -> "LexicalFeatures":
        """`answers` holds the samples too."""
        references = [reference for point in question.points for reference in point.references]
        kept = parser.terms([question.text, *references, *samples])
        statistics = TermStatistics(
            DocumentFrequencies.of(parser.terms(answers), kept), question, parser
        )
        bag, points = statistics.bag(answers, parser), []
        for point in range(len(question.points)):
            discrimination = statistics.discrimination(bag, point)
            wording = Standardiser.of(statistics.signals(bag, point, discrimination))
            points.append(
                PointProfile(discrimination, wording, _findings(answers, point, parser).mean(0))
            )
        return cls(BatchProfile(statistics.frequencies, tuple(points)), statistics)

    def inputs(
        self, texts: Sequence[str], parser: AnswerParser, samples: int
    ) -> list[ProcessInputs]:
        """For each point. `weigh` must yet add what the signals say to the mean."""
        bag, inputs = self.statistics.bag(texts, parser), []
        for point, profile in enumerate(self.profile.points):
            wording = self.statistics.signals(bag, point, profile.discrimination)
            findings = _findings(texts, point, parser) - profile.usual_findings
            dense = np.hstack([profile.wording(wording), findings]) * SPREADS
            mean: Floats = np.zeros(len(texts))
            if self.statistics.has_reference(point):
                mean = prior.unaided(wording[:, :2].mean(1), _PASS_MARK_IN_WORDING, samples)
            inputs.append(
                ProcessInputs(mean, dense, *self.statistics.features(bag, profile.discrimination))
            )
        return inputs


def signals_of(inputs: ProcessInputs) -> Floats:
    signals: Floats = inputs.dense[:, : len(SPREADS)] / SPREADS
    return signals


def weigh(inputs: ProcessInputs, weights: Floats) -> ProcessInputs:
    return replace(inputs, mean=inputs.mean + signals_of(inputs) @ weights)


class SemanticFeatures(Struct, frozen=True):
    """Encodings of the samples, the question and each point's references, and what is usual."""

    encoder: Pretrained
    samples: Floats
    question: Floats
    references: tuple[Floats, ...]
    centre: Floats
    standards: tuple[Standardiser, ...]

    @classmethod
    def survey(
        cls,
        question: Question,
        samples: Sequence[str],
        answers: Sequence[str],
        parser: AnswerParser,
        encoder: Pretrained,
    ) -> "SemanticFeatures":
        groups = [answers, samples, [question.text], *(p.references for p in question.points)]
        vectors = parser.vectors([text for group in groups for text in group], encoder)
        usual, marked, asked, *references = np.split(vectors, np.cumsum([*map(len, groups)])[:-1])
        centre = usual.mean(0, dtype=np.float64)
        asked = asked[0] * bool(question.text)
        standards = tuple(Standardiser.of(_likeness(usual, r, centre, asked)) for r in references)
        return cls(encoder, marked, asked, tuple(references), centre, standards)

    def added_to(self, inputs: Sequence[ProcessInputs], vectors: Floats) -> list[ProcessInputs]:
        """Each point's inputs for some answers, with what their encodings add."""
        return [self._add(some, vectors, point) for point, some in enumerate(inputs)]

    def _add(self, inputs: ProcessInputs, vectors: Floats, point: int) -> ProcessInputs:
        likeness = _likeness(vectors, self.references[point], self.centre, self.question)
        signals = self.standards[point](likeness)
        mean = inputs.mean + signals @ _MEANING_WEIGHTS
        if len(self.references[point]):
            mean += prior.unaided(likeness[:, 0], _PASS_MARK_IN_MEANING, len(self.samples))
        scale = np.sqrt(prior.MEANING_VARIANCE / (1.05 - self.centre @ self.centre))
        dense = [inputs.dense, signals * _MEANING_SPREADS, (vectors - self.centre) * scale]
        kept = prior.TERMS_BESIDE_MEANING
        terms = inputs.sparse * np.sqrt(kept), inputs.shift * kept, inputs.unseen * kept
        return ProcessInputs(mean, np.hstack(dense), *terms)


def _findings(texts: Sequence[str], point: int, parser: AnswerParser) -> Floats:
    checks = (parser.judge(text)[point] for text in texts)
    rows = [(*check.findings, check.share) for check in checks]
    return np.array(rows).reshape(-1, len(prior.FINDINGS) + 1)


def _likeness(vectors: Floats, references: Floats, centre: Floats, question: Floats) -> Floats:
    """A column for each of `prior.MEANING`."""
    exact = vectors.astype(np.float64)
    to_reference = (exact @ references.T).max(1, initial=0)
    return np.column_stack([to_reference, exact @ centre, exact @ question])
