"""Match an answer's words by meaning with those of the references and the class's common ones.

A sentence's vector blurs the one word that a mark turns on, and n-grams miss its synonyms.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np
from msgspec import Struct

from fewmark_shared.options import Pretrained
from fewmark_worker.arrays import Floats
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer, once_per_answer
from fewmark_worker.grading.lexical import prior
from fewmark_worker.grading.lexical.statistics import shares
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.text.forms import GLUE


class PointWords(Struct, frozen=True):
    """Weights on the key words' matches. `references` has a row for each."""

    references: Floats
    consensus: Floats
    usual: Floats
    scales: Floats

    def signals(self, matches: Floats) -> dict[str, Floats]:
        recall = (matches @ self.references.T).max(1, initial=0)
        return {"reference_words": recall, "common_words": matches @ self.consensus}

    def features(self, matches: Floats) -> Floats:
        return (matches - self.usual) * self.scales


class KeyWords(Struct, frozen=True):
    """`vectors` has a unit row for each, measured from the `centre` of the class's vocabulary."""

    vectors: Floats
    centre: Floats

    def matches(self, texts: Sequence[str], parser: AnswerParser, encoder: Pretrained) -> Floats:
        """For each of at least one text, its best cosine with each key word."""
        words = [_words(text, parser) for text in texts]
        places = {word: place for place, word in enumerate(dict.fromkeys(chain(*words)))}
        known = _unit(parser.word_vectors([*places], encoder) - self.centre)
        cosines = known @ self.vectors.astype(np.float32).T
        return np.array([cosines.take([*map(places.__getitem__, own)], 0).max(0) for own in words])


def fit_words(trainer: Trainer, encoder: Pretrained) -> tuple[KeyWords, tuple[PointWords, ...]]:
    parser, answers = trainer.parser, trainer.answers[: constants.ENCODED_FOR_PROFILE]
    users = Counter(chain.from_iterable(_words(text, parser) for text in trainer.answers))
    given = dict.fromkeys(w for text in trainer.question.references for w in _words(text, parser))
    common = (word for word, _ in users.most_common(constants.KEY_WORDS))
    words = [*dict.fromkeys([*islice(given, constants.KEY_WORDS), *common])]
    vocabulary = dict.fromkeys(word for text in answers for word in _words(text, parser))
    centre = parser.word_vectors([*vocabulary], encoder).mean(0)
    key = KeyWords(_unit(parser.word_vectors(words, encoder) - centre).astype(np.float16), centre)

    asked = np.isin(words, parser.parse(trainer.question.text).words)
    worth = np.where([word in GLUE for word in words], constants.GLUE_DISCOUNT, 1)
    worth *= np.where(asked, constants.ASKED_DISCOUNT, 1)
    points = []
    for point, texts in zip(trainer.question.points, parser.by_point(answers), strict=True):
        matches = key.matches(texts, parser, encoder)
        usage = np.isclose(matches, 1, atol=0.01).mean(0)
        held = [np.isin(words, _words(text, parser)) for text in point.references]
        references = np.array(held, np.float64).reshape(-1, len(words)) * worth
        scales = worth * (usage + 0.01) ** 0.25
        variance = matches.var(0) @ scales**2 + 0.005 * scales @ scales
        scales *= np.sqrt(prior.WORDS_VARIANCE / variance)
        weights = shares(references), shares(worth * usage), matches.mean(0), scales
        points.append(PointWords(*(each.astype(np.float32) for each in weights)))
    return key, tuple(points)


def _words(text: str, parser: AnswerParser) -> tuple[str, ...]:
    return _distinct_words(parser.parse(text))


@once_per_answer
def _distinct_words(parsed: ParsedAnswer) -> tuple[str, ...]:
    """At least one."""
    return tuple(islice(dict.fromkeys(parsed.words), constants.WORDS_MATCHED)) or ("",)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)
    return unit
