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
from fewmark_worker.grading import prior
from fewmark_worker.grading.lexicon import Census, Lexicon
from fewmark_worker.grading.prior import Standard
from fewmark_worker.grading.process import Inputs
from fewmark_worker.grading.reader import Reader

WEIGHTS, SPREADS = np.array([*prior.WORDING.values(), *prior.FINDINGS.values(), prior.RULES]).T
"""Of the cheap signals. The last is the share that the rules give."""

_MEANING_WEIGHTS, _MEANING_SPREADS = np.array(list(prior.MEANING.values())).T
_PASS_MARK_IN_WORDING, _PASS_MARK_IN_MEANING = 0.3, 0.6


class PointProfile(Struct, frozen=True):
    telling: Floats
    wording: Standard
    usual_findings: Floats


class Profile(Struct, frozen=True):
    """What is usual among a question's answers, marked or not."""

    census: Census
    points: tuple[PointProfile, ...]


class Features:
    def __init__(self, profile: Profile, lexicon: Lexicon) -> None:
        self.profile, self.lexicon = profile, lexicon

    @classmethod
    def survey(
        cls, question: Question, samples: Sequence[str], answers: Sequence[str], reader: Reader
    ) -> "Features":
        """`answers` holds the samples too."""
        references = [reference for point in question.points for reference in point.references]
        kept = reader.terms([question.text, *references, *samples])
        lexicon = Lexicon(Census.of(reader.terms(answers), kept), question, reader)
        bag, points = lexicon.bag(answers, reader), []
        for point in range(len(question.points)):
            telling = lexicon.telling(bag, point)
            wording = Standard.of(lexicon.signals(bag, point, telling))
            points.append(PointProfile(telling, wording, _findings(answers, point, reader).mean(0)))
        return cls(Profile(lexicon.census, tuple(points)), lexicon)

    def inputs(self, texts: Sequence[str], reader: Reader, samples: int) -> list[Inputs]:
        """For each point. `weigh` must yet add what the signals say to the mean."""
        bag, inputs = self.lexicon.bag(texts, reader), []
        for point, profile in enumerate(self.profile.points):
            wording = self.lexicon.signals(bag, point, profile.telling)
            findings = _findings(texts, point, reader) - profile.usual_findings
            dense = np.hstack([profile.wording(wording), findings]) * SPREADS
            mean: Floats = np.zeros(len(texts))
            if self.lexicon.has_reference(point):
                mean = prior.unaided(wording[:, :2].mean(1), _PASS_MARK_IN_WORDING, samples)
            inputs.append(Inputs(mean, dense, *self.lexicon.features(bag, profile.telling)))
        return inputs


def signals_of(inputs: Inputs) -> Floats:
    signals: Floats = inputs.dense[:, : len(SPREADS)] / SPREADS
    return signals


def weigh(inputs: Inputs, weights: Floats) -> Inputs:
    return replace(inputs, mean=inputs.mean + signals_of(inputs) @ weights)


class Meaning(Struct, frozen=True):
    """Encodings of the samples, the question and each point's references, and what is usual."""

    encoder: Pretrained
    samples: Floats
    question: Floats
    references: tuple[Floats, ...]
    centre: Floats
    standards: tuple[Standard, ...]

    @classmethod
    def survey(
        cls,
        question: Question,
        samples: Sequence[str],
        answers: Sequence[str],
        reader: Reader,
        encoder: Pretrained,
    ) -> "Meaning":
        groups = [answers, samples, [question.text], *(p.references for p in question.points)]
        vectors = reader.vectors([text for group in groups for text in group], encoder)
        usual, marked, asked, *references = np.split(vectors, np.cumsum([*map(len, groups)])[:-1])
        centre = usual.mean(0, dtype=np.float64)
        asked = asked[0] * bool(question.text)
        standards = tuple(Standard.of(_likeness(usual, r, centre, asked)) for r in references)
        return cls(encoder, marked, asked, tuple(references), centre, standards)

    def added_to(self, inputs: Sequence[Inputs], vectors: Floats) -> list[Inputs]:
        """Each point's inputs for some answers, with what their encodings add."""
        return [self._add(some, vectors, point) for point, some in enumerate(inputs)]

    def _add(self, inputs: Inputs, vectors: Floats, point: int) -> Inputs:
        likeness = _likeness(vectors, self.references[point], self.centre, self.question)
        signals = self.standards[point](likeness)
        mean = inputs.mean + signals @ _MEANING_WEIGHTS
        if len(self.references[point]):
            mean += prior.unaided(likeness[:, 0], _PASS_MARK_IN_MEANING, len(self.samples))
        scale = np.sqrt(prior.MEANING_VARIANCE / (1.05 - self.centre @ self.centre))
        dense = [inputs.dense, signals * _MEANING_SPREADS, (vectors - self.centre) * scale]
        kept = prior.TERMS_BESIDE_MEANING
        terms = inputs.sparse * np.sqrt(kept), inputs.shift * kept, inputs.unseen * kept
        return Inputs(mean, np.hstack(dense), *terms)


def _findings(texts: Sequence[str], point: int, reader: Reader) -> Floats:
    checks = (reader.judge(text)[point] for text in texts)
    rows = [(*check.findings, check.share) for check in checks]
    return np.array(rows).reshape(-1, len(prior.FINDINGS) + 1)


def _likeness(vectors: Floats, references: Floats, centre: Floats, question: Floats) -> Floats:
    """A column for each of `prior.MEANING`."""
    exact = vectors.astype(np.float64)
    to_reference = (exact @ references.T).max(1, initial=0)
    return np.column_stack([to_reference, exact @ centre, exact @ question])
