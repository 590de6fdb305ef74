"""Find the options that a question prints, and those that an answer names."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from fewmark_shared.language import HAN
from fewmark_worker.checks.choice.verdicts import synonyms
from fewmark_worker.checks.sentences.tokens import (
    Mention,
    Phrases,
    Token,
    fold,
    outside,
    stemmed,
    stems,
    tokenise,
)
from fewmark_worker.checks.sentences.vocabulary import ROLES, dictionary

LETTERS = "ABCDEFGH"
NUMERALS = "①②③④⑤⑥⑦⑧⑨"

_LABEL = "[A-HＡ-Ｈ]"
# Each way to print a label, the plainest first, with the fewest options that make it credible.
_STYLES = (
    (re.compile(rf"(?m)^[ \t]*[(（]?({_LABEL})(?:[.．、:：)）]|[ \t])"), 2),
    (re.compile(rf"[(（]?(?<![A-Za-z])({_LABEL})[.．、:：)）]"), 2),
    (re.compile(r"[(（]?(?<![A-Za-z0-9])([a-h])[.．、)）]"), 2),
    (re.compile(rf"(?<![A-Za-z0-9])({_LABEL})(?=\s|[{HAN}])(?! (?:and|or) [A-H]\b|[和与或])"), 3),
)
_NUMERAL_STYLE = (re.compile(f"([{NUMERALS}])"), 2)
_END_OF_LAST = re.compile(r"\n|。|[.?] +[A-Z]|[\[(（]\d+ ?(?:\]|marks?|分)")
# `(a) Name …` opens a part of the question, and no option.
_TASK = re.compile(
    r"\s*(?i:what|which|why|how|name|state|give|write|find|work|calculate|explain|describe|show"
    r"|simplify|expand|factori[sz]e|solve|draw|complete|suggest|求|写出|计算|说明)"
)
_SIGN_AT_END = re.compile(r"[-+*]\s*$")
_IGNORED = frozenset([*',.;、"“”\n', "the"])


class Options(NamedTuple):
    stem: str
    """The question up to its first option."""
    texts: dict[str, str]
    """By label. A text is empty where it is not sure which belongs to the label."""


class Named(NamedTuple):
    labels: str
    by_text: bool


def read_options(question: str, labels: str = LETTERS) -> Options:
    best = Options(question, {})
    for style, fewest in _STYLES if labels == LETTERS else (_NUMERAL_STYLE,):
        marks = list(style.finditer(question))
        runs = [run for run in _runs(marks, labels) if len(run) >= fewest]
        run = max(reversed(runs), key=len, default=[])
        are_parts = any(mark[1].islower() and _TASK.match(question, mark.end()) for mark in run)
        if len(run) > len(best.texts) and not are_parts:
            stray = any(mark.start() > run[0].start() and mark not in run for mark in marks)
            sure = not stray and sum(len(other) > 2 for other in runs) < 2
            texts = _texts(question, run) if sure else [""] * len(run)
            best = Options(question[: run[0].start()], dict(zip(labels, texts, strict=False)))
    return best


def _runs(marks: list[re.Match[str]], labels: str) -> list[list[re.Match[str]]]:
    """Marks whose labels go A, B, C."""
    runs: list[list[re.Match[str]]] = []
    for mark in marks:
        place = labels.index(fold(mark[1]).upper())
        if place == 0:
            runs.append([mark])
        elif runs and place == len(runs[-1]):
            runs[-1].append(mark)
    return runs


def _texts(question: str, run: list[re.Match[str]]) -> list[str]:
    texts = [question[a.end() : b.start()] for a, b in pairwise(run)]
    texts.append(_END_OF_LAST.split(question[run[-1].end() :].lstrip(), maxsplit=1)[0])
    return [re.sub(r"\sor$", "", text.strip(" \t\r\n\u3000,，;；.。?？")) for text in texts]


class OptionFinder:
    """Finds options in a text, by label or by their own words."""

    def __init__(self, texts: dict[str, str], labels: str) -> None:
        self._labels, self._printed = "".join(texts) or labels, any(texts.values())
        if len(texts) == 1:  # the key's own text: the other options are not known
            self._labels = labels
        forms = [(form, label) for label, text in texts.items() for form in self._forms(text)]
        uses = Counter(form for form, _ in forms)
        self._texts = Phrases(
            ((form, Named(label, True)) for form, label in forms if uses[form] == 1), _IGNORED
        )

    def find(self, text: str) -> list[Mention[Named]]:
        tokens = tokenise(text)
        found = self._texts.find(stemmed(tokens))
        free = set(outside(tokens, found))
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            labels = self._labels_of(token, text, len(tokens) == 1) if token in free else ""
            if labels and not _is_article(token, following, text):
                found.append(Mention(Named(labels, False), (token.start, token.end)))
        return sorted(found, key=lambda mention: mention.span)

    def _forms(self, text: str) -> set[tuple[str, ...]]:
        forms = set()
        for wording in synonyms(text) or [text]:
            words = tuple(word for word in stems(wording) if word not in _IGNORED)
            forms.add(words[1:] if len(words) > 1 and words[0] in ("a", "an") else words)
        return forms - {(), *((label.lower(),) for label in self._labels)}

    def _labels_of(self, token: Token, text: str, alone: bool) -> str:
        labels, written = token.text.upper(), text[token.start : token.end]
        if self._labels[0] in NUMERALS:
            labels = labels.translate(str.maketrans("123456789", NUMERALS))
        if len(set(labels)) < len(labels) or not set(labels) <= set(self._labels):
            return ""
        if _SIGN_AT_END.match(text, token.end):  # a grade or a blood group
            return ""
        if len(labels) == 1 or written == written.upper():
            return labels
        # `be` in a sentence is a word, and `bad` may be the text of an option that is not printed.
        is_word = (not alone and ROLES.find([token])) or (
            not self._printed and len(labels) > 2 and token.text in dictionary()
        )
        return "" if is_word or not written[1:].islower() else labels


def _is_article(token: Token, following: Token | None, text: str) -> bool:
    if text[token.start : token.end + 1] != "a " or following is None:
        return False
    is_noun = re.fullmatch("[b-df-hj-np-tv-z][a-z]{2,}", following.text)
    return bool(is_noun) and not ROLES.find([following])
