"""Add what the encoder makes of answers to the inputs of each point's process."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.options import Options, Pretrained
from fewmark_worker.arrays import Floats
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.gaussian.meaning.words import KeyWords, PointWords, fit_words
from fewmark_worker.grading.lexical import prior
from fewmark_worker.grading.lexical.prior import Standardiser
from fewmark_worker.grading.lexical.process import ProcessInputs
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS


class SemanticFeatures(Struct, frozen=True):
    """Encodings of the samples, the question and each point's references, and what is usual.

    A text's encoding is its vector and then its matches with any `key_words`. Where points are
    marked by their own sentences or parts, it is one of those for each point, side by side.
    """

    encoder: Pretrained
    samples: Floats
    question: Floats
    references: tuple[Floats, ...]
    centre: Floats
    signals: tuple[str, ...]
    standardisers: tuple[Standardiser, ...]
    key_words: KeyWords | None = None
    words: tuple[PointWords, ...] = ()

    @classmethod
    def fit(cls, trainer: Trainer, encoder: Pretrained) -> "SemanticFeatures":
        parser, (answers, samples, *given) = trainer.parser, _groups(trainer)
        vectors = parser.vectors([text for group in given for text in group], encoder)
        asked, *references = np.split(vectors, np.cumsum([*map(len, given)])[:-1])
        asked = asked[0] * bool(trainer.question.text)
        has_words = len(samples) >= constants.FEWEST_TO_MATCH_WORDS
        key_words, words = fit_words(trainer, encoder) if has_words else (None, ())
        encodings = _encode([*answers, *samples], parser, encoder, key_words)
        usual, marked = np.split(encodings, [len(answers)])
        centre = usual.mean(0, dtype=np.float64)
        names = tuple(prior.MEANING_AND_WORDS if has_words else prior.MEANING)
        found = cls(encoder, marked, asked, tuple(references), centre, names, (), key_words, words)
        signals = (found._signals(usual, point) for point in range(len(references)))
        return replace(
            found, standardisers=tuple(Standardiser.of(_columns(s, names)) for s in signals)
        )

    def encode(self, texts: Sequence[str], parser: AnswerParser) -> Floats:
        """A row for each of at least one text."""
        return _encode(texts, parser, self.encoder, self.key_words)

    def added_to(self, inputs: Sequence[ProcessInputs], encodings: Floats) -> list[ProcessInputs]:
        """Each point's inputs for some answers, with what their encodings add."""
        return [self._add(some, encodings, point) for point, some in enumerate(inputs)]

    def _add(self, inputs: ProcessInputs, encodings: Floats, point: int) -> ProcessInputs:
        priors = prior.MEANING_AND_WORDS if self.words else prior.MEANING
        weights, spreads = np.array([priors[name] for name in self.signals]).T
        cosines = self._signals(encodings, point)
        signals = self.standardisers[point](_columns(cosines, self.signals))
        mean = inputs.mean + signals @ weights
        if len(self.references[point]):
            mean += prior.unaided(
                cosines["reference"], prior.PASS_MARK_IN_MEANING, len(self.samples)
            )
        (vectors, matches), (centre, _) = self._of(encodings, point), self._of(self.centre, point)
        scale = np.sqrt(prior.MEANING_VARIANCE / (1.05 - centre @ centre))
        dense = [inputs.dense, signals * spreads, (vectors - centre) * scale]
        dense += [self.words[point].features(matches)] if self.words else []
        kept = prior.TERMS_BESIDE_MEANING
        terms = inputs.sparse * np.sqrt(kept), inputs.shift * kept, inputs.unseen * kept
        return ProcessInputs(mean, np.hstack(dense), *terms)

    def _signals(self, encodings: Floats, point: int) -> dict[str, Floats]:
        vectors, matches = self._of(encodings, point)
        return {
            "reference": (vectors @ self.references[point].T).max(1, initial=0),
            "centrality": vectors @ self._of(self.centre, point)[0],
            "question": vectors @ self.question,
        } | (self.words[point].signals(matches) if self.words else {})

    def _of(self, encodings: Floats, point: int) -> list[Floats]:
        """The vectors and the matches that a point is marked by."""
        width = len(self.question) + (len(self.key_words.vectors) if self.key_words else 0)
        start = point * width if len(self.centre) > width else 0
        own = encodings[..., start : start + width].astype(np.float64)
        return np.split(own, [len(self.question)], axis=-1)


def encoder_for(parser: AnswerParser, options: Options) -> Pretrained:
    return parser.models.pin(options.encoder or DEFAULT_ENCODERS[parser.language])


def encode_ahead(trainers: Iterable[Trainer], options: Options) -> None:
    """Encode what the prose questions' fits will need. A small one could not fill a batch alone."""
    wanted: dict[Pretrained, list[tuple[AnswerParser, str]]] = defaultdict(list)
    for trainer in trainers:
        if any((parser := trainer.parser).key.prose) and not parser.by_sentence:
            texts = dict.fromkeys(text for group in _groups(trainer) for text in group)
            wanted[encoder_for(parser, options)] += [(parser, text) for text in texts]
    for encoder, requests in wanted.items():
        AnswerParser.encode(requests, encoder)


def _groups(trainer: Trainer) -> list[Sequence[str]]:
    """Some usual answers, the samples, the question, and each point's references."""
    question, answers = trainer.question, trainer.answers[: constants.ENCODED_FOR_PROFILE]
    by_point = (point.references for point in question.points)
    return [answers, trainer.samples, [question.text], *by_point]


def _encode(
    texts: Sequence[str], parser: AnswerParser, encoder: Pretrained, key_words: KeyWords | None
) -> Floats:
    def views() -> Iterator[tuple[Sequence[str], Floats]]:
        if parser.by_sentence:
            for own in zip(*(parsed.passages for parsed in parser.check(texts)), strict=True):
                yield [each.text for each in own], np.stack([each.vector for each in own])
        else:
            pieces = parser.by_point(texts) if key_words and parser.key.has_parts else [texts]
            yield from zip(pieces, repeat(parser.vectors(texts, encoder)))

    columns = []
    for words, vectors in views():
        columns += [vectors, key_words.matches(words, parser, encoder)] if key_words else [vectors]
    return np.hstack(columns, dtype=np.float16)


def _columns(signals: dict[str, Floats], names: Sequence[str]) -> Floats:
    return np.column_stack([signals[name] for name in names])
