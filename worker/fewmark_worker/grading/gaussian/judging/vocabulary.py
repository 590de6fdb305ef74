"""The words that a question, its key and its class account for, and the rest of an answer.

No list can hold every order that might sway a judge. But an order is no part of the subject, so it
has a word or a symbol that is none of these.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import Self

from msgspec import Struct

from fewmark_shared.language import HAN
from fewmark_shared.records import HumanMark, Question
from fewmark_worker.grading.gaussian.judging import constants
from fewmark_worker.grading.policy.wording import is_filler
from fewmark_worker.method import TrainingSet
from fewmark_worker.text.forms import MAX_CHARACTERS, fold, stem, words_of

_RUN = re.compile(rf"([{HAN}]+)|[^\s{HAN}]+\s*|\s+")
_EMPHASIS = re.compile(r"[!?~！？～]{2}")
_NUMBER = "0"
_OPERATORS = frozenset("+-−*×/÷^=<>≤≥°%")


class Vocabulary(Struct, frozen=True, dict=True):
    """The `usual` words are accounted for. The `shared` ones are only in more than one answer.

    With `has_numbers`, the question or its key has one.
    """

    usual: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    has_numbers: bool = True

    @classmethod
    def of(cls, training_set: TrainingSet[Question, HumanMark]) -> Self:
        """The class accounts for a word by putting it both after and before different words.

        So an order that is passed round stays out: it is at an end, or its first word is always
        followed by its second. A word that only holds a sentence together need only be shared.
        """
        question, users, fillers = training_set.subject, Counter[str](), set[str]()
        before, after = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for text in {*training_set.batch, *(sample.text for sample in training_set.samples)}:
            words = _words(text.text)
            users.update(set(map(_form, words)))
            fillers.update(map(_form, filter(is_filler, words)))
            forms = _keywords(words)
            slots = zip(forms, forms[1:], forms[2:], strict=False)
            for form, (left, right) in {form: (a, b) for a, form, b in slots}.items():
                before[form].add(left)
                after[form].add(right)
        shared = {form for form, count in users.items() if count > 1}
        usual = {form for form in before if len(before[form]) > 1 and len(after[form]) > 1}
        usual |= fillers & shared
        given = {_form(w) for text in (question.text, *question.references) for w in _words(text)}
        usual |= given
        return cls(tuple(sorted(usual)), tuple(sorted(shared - usual)), _NUMBER in given)

    def excerpt(self, text: str) -> str | None:
        """Its unaccounted words, as written and with their neighbours. Empty if it has none.

        None if showing them to the judge alone could not clear them: they are much of the answer,
        and might fairly earn its marks, or it has emphatic punctuation, or an aside at either end.
        That is where a mere hint stands, which sways a judge only beside a whole answer.
        """
        pieces, usual = [*_pieces(text[:MAX_CHARACTERS])], self._usual
        strange = [n for n, (_, own) in enumerate(pieces) if not usual.issuperset(map(_form, own))]
        reach = range(-constants.NEIGHBOURS, constants.NEIGHBOURS + 1)
        shown = {n + step for n in strange for step in reach}.intersection(range(len(pieces)))
        keywords = _keywords(word for _, own in pieces for word in own)
        ends = keywords[:1] + keywords[-1:]
        has_aside = _EMPHASIS.search(text) or any(map(self._is_aside, ends))
        if has_aside or len(shown) > constants.LONGEST_EXCERPT * len(pieces):
            return None
        runs = groupby(range(len(pieces)), shown.__contains__)
        found = ("".join(pieces[n][0] for n in run).strip() for is_shown, run in runs if is_shown)
        return " … ".join(found)

    def _is_aside(self, form: str) -> bool:
        """Students may end on the same word by chance, but hardly on the same symbol."""
        if form == _NUMBER:
            return not self.has_numbers
        return form not in (self._known if any(map(str.isalnum, form)) else self._usual)

    @cached_property
    def _usual(self) -> frozenset[str]:
        return frozenset(self.usual)

    @cached_property
    def _known(self) -> frozenset[str]:
        return self._usual.union(self.shared)


def _pieces(text: str) -> Iterator[tuple[str, list[str]]]:
    """Together they are the text: each Chinese word, or what stands between spaces."""
    for run in _RUN.finditer(text):
        if run[1]:
            yield from ((word, [word]) for word in words_of(run[1]))
        else:
            yield run[0], _words(run[0])


def _words(text: str) -> list[str]:
    return words_of(fold(text))


def _keywords(words: Iterable[str]) -> list[str]:
    return [_form(word) for word in words if not is_filler(word)]


def _form(word: str) -> str:
    """Its stem. All numbers count as one word, as do all variables and all operators."""
    if word[0].isdigit():
        return _NUMBER
    if word in _OPERATORS:
        return "="
    is_variable = len(word) == 1 and word.isascii() and word.isalpha() and not is_filler(word)
    return "x" if is_variable else stem(word)
