"""Sort a question's wrong answers into a few kinds, each named by a phrase that they share.

This is sequential covering: take the phrase that best tells wrong answers from those with full
marks, set aside the answers that have it, and repeat. Unlike a cluster, such a kind has a
definition that a teacher can read and check.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from statistics import fmean

from msgspec import Struct
from rapidfuzz import fuzz

from fewmark.reports import phrases
from fewmark.reports.phrases import Phrase, Place
from fewmark_shared.records import Question

# Set by reading the kinds found in ads_zh, carousel, eedi_map, semeval_beetle and accountancy.
_MOST_KINDS = 5
_LEAST_SHARE = 0.04
"""Of the wrong answers, for a kind. A lone word is often shared by chance, and needs twice that."""
_FEWEST: dict[Place, int] = {"whole": 2, "result": 2, "opening": 3, "within": 3}
_CONTRAST = 4
"""How many times commoner a kind's phrase must be in wrong answers than in right ones."""
_PREFERENCE: dict[Place, float] = {"whole": 1.5, "result": 1.4, "opening": 1.3, "within": 1}
_PER_WORD = 0.15
"""A longer or a placed phrase says more, so it may cover a few answers less and still win."""
_MOST_OMISSIONS = 3
_FEWEST_RIGHT = 5
_LEAST_GAP = 0.35
"""An omitted phrase is in this much larger a share of the right answers than of the wrong."""
_EXAMPLES_COMPARED = 30


class Answer(Struct, frozen=True):
    text: str
    score: float
    to_review: bool


class Kind(Struct, frozen=True):
    """`share` is of all the wrong answers, and `to_review` of this kind's."""

    place: Place
    wording: str
    share: float
    example: str
    mean_score: float
    to_review: float


class Omission(Struct, frozen=True):
    """The shares of the wrong answers that lack a phrase, and of the right ones that have it."""

    wording: str
    wrong_without: float
    right_with: float


class Comparison:
    """Of the answers that lost marks with those that did not. `wrong` is not empty."""

    def __init__(self, question: Question, wrong: Sequence[Answer], right: Sequence[str]) -> None:
        self._wrong, self._right, self._phrases = wrong, right, cache(phrases.of)
        self._in_wrong = self._holders([answer.text for answer in wrong])
        self._in_right = self._holders(right)
        self._key = {phrase for text in question.references for phrase in self._phrases(text)}
        self._asked = self._phrases(question.text).keys()

    def kinds(self) -> list[Kind]:
        """The largest first. No answer is in two."""
        found = islice(self._cover(), _MOST_KINDS)
        return sorted(found, key=lambda kind: -kind.share)

    def omissions(self) -> list[Omission]:
        """Phrases of the key that right answers have, and wrong ones lack. None shares a word."""
        if len(self._right) < _FEWEST_RIGHT:
            return []
        gaps = {
            phrase: gap * _weight(phrase)
            for phrase in self._in_right
            if phrase.place == "within" and (phrase in self._key or not self._key)
            if (gap := self._right_share(phrase) - self._wrong_share(phrase)) >= _LEAST_GAP
        }
        found: list[Omission] = []
        listed: set[str] = set()
        for phrase in sorted(gaps, key=lambda phrase: -gaps[phrase]):
            if listed.isdisjoint(phrase.words):
                listed.update(phrase.words)
                wording = self._wording(phrase, [self._right[n] for n in self._in_right[phrase]])
                lacking = 1 - self._wrong_share(phrase)
                found.append(Omission(wording, lacking, self._right_share(phrase)))
        return sorted(found[:_MOST_OMISSIONS], key=lambda omission: -omission.wrong_without)

    def _cover(self) -> Iterator[Kind]:
        left = self._in_wrong
        while left := {p: own for p, own in left.items() if self._makes_a_kind(p, len(own))}:
            best = max(left, key=lambda phrase: self._worth(phrase, len(left[phrase])))
            yield self._kind(best, [self._wrong[n] for n in sorted(left[best])])
            left = {phrase: own - left[best] for phrase, own in left.items()}

    def _makes_a_kind(self, phrase: Phrase, count: int) -> bool:
        share = count / len(self._wrong)
        lone_word = phrase.place == "within" and len(phrase.words) == 1
        if count < _FEWEST[phrase.place] or share < _LEAST_SHARE * (2 if lone_word else 1):
            return False
        if phrase.place == "whole":
            return True
        too_few_right_to_tell = share * len(self._right) < _CONTRAST
        if too_few_right_to_tell and (phrase in self._key or phrase in self._asked):
            return False
        return share >= _CONTRAST * self._right_share(phrase)

    def _worth(self, phrase: Phrase, count: int) -> float:
        return (count / len(self._wrong) - self._right_share(phrase)) * _weight(phrase)

    def _kind(self, phrase: Phrase, answers: Sequence[Answer]) -> Kind:
        texts = [answer.text for answer in answers]
        return Kind(
            phrase.place,
            self._wording(phrase, texts),
            len(answers) / len(self._wrong),
            _most_typical(texts[:_EXAMPLES_COMPARED]),
            fmean(answer.score for answer in answers),
            fmean(answer.to_review for answer in answers),
        )

    def _holders(self, texts: Sequence[str]) -> dict[Phrase, set[int]]:
        holders = defaultdict(set)
        for number, text in enumerate(texts):
            for phrase in self._phrases(text):
                holders[phrase].add(number)
        return dict(holders)

    def _wording(self, phrase: Phrase, texts: Sequence[str]) -> str:
        return Counter(self._phrases(text)[phrase] for text in texts).most_common(1)[0][0]

    def _wrong_share(self, phrase: Phrase) -> float:
        return len(self._in_wrong.get(phrase, ())) / len(self._wrong)

    def _right_share(self, phrase: Phrase) -> float:
        return len(self._in_right.get(phrase, ())) / max(len(self._right), 1)


def _weight(phrase: Phrase) -> float:
    return _PREFERENCE[phrase.place] + _PER_WORD * (len(phrase.words) - 1)


def _most_typical(texts: Sequence[str]) -> str:
    return max(texts, key=lambda text: sum(fuzz.ratio(text, other) for other in texts))
