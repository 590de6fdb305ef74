"""Ask whether the samples and the references bear a mark out.

A scorer that goes by likeness hardly notices one changed word, though "rises" for "falls" changes
the mark. It also takes what most of a class says to be right, and what nobody else says to be
wrong. So a mark is automatic only where answers that are known to earn it vouch for the wording.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import DiffersInDetail, Unprecedented, WordReplaced
from fewmark_shared.records import agrees
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import ParsedAnswer
from fewmark_worker.grading.policy.substitutions import Usage
from fewmark_worker.grading.policy.wording import keywords_of, meaningful, near_copies
from fewmark_worker.text.forms import stem

_reverses = attrgetter("reverses")
_COMPARED = 200
"""Each answer is held against at most this many samples, one by one."""


class Doubt(NamedTuple):
    """One that is not `firm` is only a caveat: honest answers raise it as often as wrong ones."""

    cause: Evidence
    firm: bool


class Support:
    def __init__(
        self,
        question: ParsedAnswer,
        references: Sequence[ParsedAnswer],
        samples: Sequence[tuple[ParsedAnswer, float]],
        max_score: float,
    ) -> None:
        self._references, self._samples, self._max_score = references, samples, max_score
        self._question, self._asked = question, set(keywords_of(question))
        self._folds = cache(self._without_fold)
        self._vouchers = cache(self._earning)
        self._texts = texts = [*references, *(parsed for parsed, _ in samples)]
        self._users = Counter(chain.from_iterable(set(keywords_of(text)) for text in texts))
        wrong = [keywords_of(parsed) for parsed, score in samples if self._is_nothing(score)]
        self._wrong = Usage(wrong, [])
        novel = [score for parsed, score in samples if self._is_novel(parsed, users=1)]
        self._novel_is_wrong = bool(novel) and all(map(self._is_nothing, novel))
        """Some samples are like no other, and none of those earned anything."""

    def lacking(self, parsed: ParsedAnswer, score: float, *, unseen: bool = False) -> Doubt | None:
        """What is in doubt about this mark. With `unseen`, a sample cannot vouch for itself."""
        if unseen:
            return self._folds(_fold(parsed)).lacking(parsed, score)
        if not score:
            prose = any(check.prose for check in parsed.checks)
            novel = prose and not self._novel_is_wrong and self._is_novel(parsed, users=0)
            mends = self._mends_wrong_answer(parsed)
            return Doubt(Unprecedented(), mends) if self._samples and (novel or mends) else None
        texts, usage = self._vouchers(score)
        close = near_copies(parsed, texts[:_COMPARED])
        if close and all(_differs_in_detail(parsed, other) for other in close):
            return Doubt(DiffersInDetail(), firm=True)
        if found := max(usage.substitutions(keywords_of(parsed)), key=_reverses, default=None):
            cause = WordReplaced(meaningful(parsed)[found.place], self._spellings[found.expected])
            # In a near copy that word is all the difference, and likeness is blind to it.
            return Doubt(cause, firm=found.reverses or bool(close))
        own = self._own_words(parsed)
        unknown = len(own & usage.words) < constants.KNOWN_SHARE * len(own)
        return Doubt(Unprecedented(), firm=False) if self._samples and unknown else None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {stem(word): word for text in reversed(self._texts) for word in text.words}

    def _without_fold(self, fold: int) -> "Support":
        others = [sample for sample in self._samples if _fold(sample[0]) != fold]
        return Support(self._question, self._references, others, self._max_score)

    def _earning(self, score: float) -> tuple[list[ParsedAnswer], Usage]:
        """The references, and the samples with about this mark or a higher one."""
        top = self._max_score
        samples = [r for r, given in self._samples if given > score or agrees(given, score, top)]
        usage = Usage([*map(keywords_of, self._references)], [*map(keywords_of, samples)])
        return [*self._references, *samples], usage

    def _mends_wrong_answer(self, parsed: ParsedAnswer) -> bool:
        """It is worded like answers that earn nothing, with a right word for their wrong one."""
        words, right = keywords_of(parsed), self._vouchers(self._max_score)[1].words
        mending = right.intersection(words) - self._wrong.words
        return bool(mending) and any(
            words[place] in mending and wrong not in right
            for place, wrong, _ in self._wrong.substitutions(words)
        )

    def _own_words(self, parsed: ParsedAnswer) -> set[str]:
        """Those that the question does not hand to every student."""
        return set(filter(str.isalnum, keywords_of(parsed))) - self._asked

    def _is_novel(self, parsed: ParsedAnswer, users: int) -> bool:
        """No more than `users` of the references and samples have any one of its own words."""
        own = self._own_words(parsed)
        return bool(own) and all(self._users[word] <= users for word in own)

    def _is_nothing(self, score: float) -> bool:
        return agrees(score, 0, self._max_score)


def _fold(parsed: ParsedAnswer) -> int:
    return crc32(parsed.text.encode(errors="surrogatepass")) % constants.FOLDS


def _differs_in_detail(one: ParsedAnswer, other: ParsedAnswer) -> bool:
    swapped = bool(one.values - other.values and other.values - one.values)
    return swapped or one.negations != other.negations
