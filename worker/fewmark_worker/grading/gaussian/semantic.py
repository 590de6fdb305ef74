"""Add what the encoder makes of answers to the inputs of each point's process."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from fewmark_shared.options import Options, Pretrained
from fewmark_worker.arrays import Floats
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.lexical import prior
from fewmark_worker.grading.lexical.prior import Standardiser
from fewmark_worker.grading.lexical.process import ProcessInputs
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS


class SemanticFeatures(Struct, frozen=True):
    """Encodings of the samples, the question and each point's references, and what is usual."""

    encoder: Pretrained
    samples: Floats
    question: Floats
    references: tuple[Floats, ...]
    centre: Floats
    signals: tuple[str, ...]
    standardisers: tuple[Standardiser, ...]

    @classmethod
    def fit(cls, trainer: Trainer, encoder: Pretrained) -> "SemanticFeatures":
        question, groups = trainer.question, _groups(trainer)
        vectors = trainer.parser.vectors([text for group in groups for text in group], encoder)
        usual, marked, asked, *references = np.split(vectors, np.cumsum([*map(len, groups)])[:-1])
        centre, names = usual.mean(0, dtype=np.float64), tuple(prior.MEANING)
        asked = asked[0] * bool(question.text)
        cosines = (_cosines(usual, each, centre, asked) for each in references)
        standardisers = tuple(Standardiser.of(_columns(each, names)) for each in cosines)
        return cls(encoder, marked, asked, tuple(references), centre, names, standardisers)

    def added_to(self, inputs: Sequence[ProcessInputs], vectors: Floats) -> list[ProcessInputs]:
        """Each point's inputs for some answers, with what their encodings add."""
        return [self._add(some, vectors, point) for point, some in enumerate(inputs)]

    def _add(self, inputs: ProcessInputs, vectors: Floats, point: int) -> ProcessInputs:
        weights, spreads = np.array([prior.MEANING[name] for name in self.signals]).T
        cosines = _cosines(vectors, self.references[point], self.centre, self.question)
        signals = self.standardisers[point](_columns(cosines, self.signals))
        mean = inputs.mean + signals @ weights
        if len(self.references[point]):
            mean += prior.unaided(
                cosines["reference"], prior.PASS_MARK_IN_MEANING, len(self.samples)
            )
        scale = np.sqrt(prior.MEANING_VARIANCE / (1.05 - self.centre @ self.centre))
        dense = [inputs.dense, signals * spreads, (vectors - self.centre) * scale]
        kept = prior.TERMS_BESIDE_MEANING
        terms = inputs.sparse * np.sqrt(kept), inputs.shift * kept, inputs.unseen * kept
        return ProcessInputs(mean, np.hstack(dense), *terms)


def encoder_for(parser: AnswerParser, options: Options) -> Pretrained:
    return parser.models.pin(options.encoder or DEFAULT_ENCODERS[parser.language])


def encode_ahead(trainers: Iterable[Trainer], options: Options) -> None:
    """Encode what the prose questions' fits will need. A small one could not fill a batch alone."""
    wanted: dict[Pretrained, list[tuple[AnswerParser, str]]] = defaultdict(list)
    for trainer in trainers:
        if any((parser := trainer.parser).key.prose):
            texts = dict.fromkeys(text for group in _groups(trainer) for text in group)
            wanted[encoder_for(parser, options)] += [(parser, text) for text in texts]
    for encoder, requests in wanted.items():
        AnswerParser.encode(requests, encoder)


def _groups(trainer: Trainer) -> list[Sequence[str]]:
    """Some usual answers, the samples, the question, and each point's references."""
    question, answers = trainer.question, trainer.answers[: constants.ENCODED_FOR_PROFILE]
    by_point = (point.references for point in question.points)
    return [answers, trainer.samples, [question.text], *by_point]


def _cosines(
    vectors: Floats, references: Floats, centre: Floats, asked: Floats
) -> dict[str, Floats]:
    exact = vectors.astype(np.float64)
    to_reference = (exact @ references.T).max(1, initial=0)
    return {"reference": to_reference, "centrality": exact @ centre, "question": exact @ asked}


def _columns(signals: dict[str, Floats], names: Sequence[str]) -> Floats:
    return np.column_stack([signals[name] for name in names])
