"""Ask whether the samples and the references bear a mark out.

A scorer that goes by likeness hardly notices one changed word, though "rises" for "falls" changes
the mark. It also takes what most of a class says to be right, and what nobody else says to be
wrong. So a mark is automatic only where answers that are known to earn it vouch for the wording.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import DiffersInDetail, Unprecedented, WordReplaced
from fewmark_shared.records import agrees
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import ParsedAnswer
from fewmark_worker.grading.policy.substitutions import Usage
from fewmark_worker.grading.policy.wording import is_near_copy, keywords_of, meaningful
from fewmark_worker.text.forms import negations, stem

_COMPARED = 200
"""Each answer is held against at most this many samples, one by one."""


class Support:
    def __init__(
        self,
        question: ParsedAnswer,
        references: Sequence[ParsedAnswer],
        samples: Sequence[tuple[ParsedAnswer, float]],
        max_score: float,
    ) -> None:
        self._references, self._samples, self._max_score = references, samples, max_score
        self._asked = set(keywords_of(question))
        self._vouchers = cache(self._earning)
        texts = [*references, *(parsed for parsed, _ in samples)]
        self._spellings = {stem(word): word for text in reversed(texts) for word in text.words}
        self._users = Counter(word for text in texts for word in set(keywords_of(text)))
        wrong = [keywords_of(parsed) for parsed, score in samples if self._is_nothing(score)]
        self._wrong = Usage(wrong, [])
        novel = [score for parsed, score in samples if self._is_novel(parsed, users=1)]
        self._novel_is_wrong = bool(novel) and all(map(self._is_nothing, novel))
        """Some samples are like no other, and none of those earned anything."""

    def lacking(self, parsed: ParsedAnswer, score: float) -> Evidence | None:
        """What is in doubt about this mark for this answer, if anything is."""
        if not score:
            prose = any(check.prose for check in parsed.checks)
            novel = prose and not self._novel_is_wrong and self._is_novel(parsed, users=0)
            doubt = self._samples and (novel or self._mends_wrong_answer(parsed))
            return Unprecedented() if doubt else None
        texts, usage = self._vouchers(score)
        close = [t for t in texts[:_COMPARED] if t is not parsed and is_near_copy(parsed, t)]
        if close and all(_differs_in_detail(parsed, other) for other in close):
            return DiffersInDetail()
        if found := next(usage.substitutions(keywords_of(parsed)), None):
            return WordReplaced(meaningful(parsed)[found.place], self._spellings[found.expected])
        own = self._own_words(parsed)
        unknown = len(own & usage.words) < constants.KNOWN_SHARE * len(own)
        return Unprecedented() if self._samples and unknown else None

    def _earning(self, score: float) -> tuple[list[ParsedAnswer], Usage]:
        """The references, and the samples with about this mark or a higher one."""
        top = self._max_score
        samples = [r for r, given in self._samples if given > score or agrees(given, score, top)]
        usage = Usage([*map(keywords_of, self._references)], [*map(keywords_of, samples)])
        return [*self._references, *samples], usage

    def _mends_wrong_answer(self, parsed: ParsedAnswer) -> bool:
        """It is worded like answers that earn nothing, with a right word for their wrong one."""
        words, right = keywords_of(parsed), self._vouchers(self._max_score)[1].words
        return any(
            words[place] in right and words[place] not in self._wrong.words and wrong not in right
            for place, wrong in self._wrong.substitutions(words)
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


def _differs_in_detail(one: ParsedAnswer, other: ParsedAnswer) -> bool:
    swapped = bool(one.values - other.values and other.values - one.values)
    return swapped or negations(one.folded) != negations(other.folded)
