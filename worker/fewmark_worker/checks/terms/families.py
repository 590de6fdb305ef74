"""Which school terms mean the same, and which are surely different things."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fewmark_worker.checks.sentences.tokens import Phrases, fold, is_han, stemmed, tokenise
from fewmark_worker.checks.sentences.vocabulary import load_table
from fewmark_worker.checks.terms.key import Phrase, phrase

_QUOTED_OPTIONS = re.compile(r'(?:[“"「][^“”"「」]{1,20}[”"」][\s、,或/]*(?:or )?){2,}')
_WORD_OPTIONS = re.compile(
    r"(?:(?:^|(?<=[:?(] )|(?<=\()|(?<=\ba )|(?<=, ))(?:[a-z-]+, (?:an? |the )?){1,5})?"
    r"(?<![\w-])[a-z-]+,? or (?:an? |the )?[a-z-]+"
    r"|\([^\s()/]{1,20}(?: ?/ ?[^\s()/]{1,20})+\)"
)


class _Table(NamedTuple):
    same: dict[Phrase, set[Phrase]]
    near: dict[Phrase, set[Phrase]]
    different: dict[Phrase, set[Phrase]]
    classes: list[list[tuple[set[Phrase], set[Phrase]]]]
    """Sets of classes that exclude each other: each class's names, and its members."""
    words: frozenset[str]


def synonyms(term: Phrase) -> set[Phrase]:
    return _table().same.get(term, set())


def close_to(term: Phrase) -> set[Phrase]:
    return _table().near.get(term, set())


def subject_words() -> frozenset[str]:
    return _table().words


def contrasts(term: Phrase) -> set[Phrase]:
    """The other members of its families, or the term with one of its words so exchanged."""
    different = _table().different
    if term in different:
        return different[term]
    found = set()
    for start in range(len(term)):
        for end in range(start + (2 if is_han(term[start]) else 1), len(term) + 1):
            others = different.get(term[start:end], ())
            found |= {term[:start] + other + term[end:] for other in others}
    return found


def of_other_classes(terms: set[Phrase], question: str) -> set[Phrase]:
    """`coal`, where the question asks for renewable resources and the key has such."""
    tokens = stemmed(tokenise(question))
    found: set[Phrase] = set()
    for classes in _table().classes:
        names = Phrases(
            ((name, index) for index, (names, _) in enumerate(classes) for name in names),
            frozenset("-"),
        )
        asked = {index for index, _ in names.find(tokens)}
        keyed = {index for index, (_, members) in enumerate(classes) if members & terms}
        if len(asked) == 1 and asked == keyed:
            found.update(*(classes[i][1] for i in range(len(classes)) if i not in asked))
    return found


def named_beside(terms: set[Phrase], question: str) -> set[Phrase]:
    """The options that the question offers beside the key: `hot or cold`, `填“增大”或“减小”`."""
    found: set[Phrase] = set()
    for options in _named_options(fold(question)):
        if options & terms:
            found |= options
    return found - {()}


def _named_options(question: str) -> Iterator[set[Phrase]]:
    for match in _QUOTED_OPTIONS.finditer(question):
        yield set(map(phrase, re.findall(r'[“"「]([^“”"「」]+)[”"」]', match[0])))
    for match in _WORD_OPTIONS.finditer(question):
        yield set(map(phrase, re.split(r"[,/()]| or ", match[0])))
    for match in re.finditer(r"还是([^\s,.?的呢]{1,8})", question):
        before = question[: match.start()].rstrip(", ")[-len(match[1]) :]
        yield {phrase(before), phrase(match[1])}


@cache
def _table() -> _Table:
    table = load_table(__package__, "families.toml")
    same: dict[Phrase, set[Phrase]] = defaultdict(set)
    near: dict[Phrase, set[Phrase]] = defaultdict(set)
    different: dict[Phrase, set[Phrase]] = defaultdict(set)
    for family in table["families"]:
        everything = _phrases(family)
        for member in family.split(","):
            for group in member.split("~"):
                for term in _phrases(group):
                    same[term] |= _phrases(group)
                    near[term] |= _phrases(member)
                    different[term] |= everything
    classes = [
        [(_phrases(names), _with(same, _phrases(members))) for names, members in group.items()]
        for group in table["classes"]
    ]
    words = frozenset(word for term in same for word in term)
    different = {term: different[term] - near[term] for term in near}
    return _Table(dict(same), dict(near), different, classes, words)


def _with(same: dict[Phrase, set[Phrase]], terms: set[Phrase]) -> set[Phrase]:
    return terms.union(*(same.get(term, ()) for term in terms))


def _phrases(text: str) -> set[Phrase]:
    return set(map(phrase, re.split("[,~=]", text)))
