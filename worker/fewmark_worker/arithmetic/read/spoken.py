"""Operators in words: "120 divided by 5 is 24, times 3 is 72", "600乘以1%等于6"."""

import re
from functools import lru_cache

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.expressions import Amount, Notation
from fewmark_worker.arithmetic.read.tokens import Kind, Token
from fewmark_worker.arithmetic.word_lists import any_of, inverse, listed, phrases, table

SAID = "is"
"""The text of an `equals` in words, which links only working to its result."""


def with_signs(tokens: list[Token]) -> list[Token]:
    """Replace the words that stand for signs."""
    done: list[Token] = []
    for token, ahead in zip(tokens, [*tokens[1:], None], strict=False):
        if token.kind != "words":
            done.append(token)
            continue
        rest = _power(done, token) if token.text.startswith(_POWER_WORDS) else token
        if rest is None:
            continue
        if ahead and (ahead.kind in ("amount", "open", "prefix") or ahead.text == "-"):
            done += _read(done, rest, ahead)
        else:
            done.append(rest)
    return done


_WORDS = table("words")
_OPERATORS = inverse(_WORDS["operators"])
_POWERS = inverse(_WORDS["powers"])
_POWER_WORDS = tuple(_POWERS)
_VERBS = {
    (verb, link): operator
    for operator, forms in _WORDS["verbs"].items()
    for verb in forms["verbs"]
    for link in forms["links"]
}
_LINKS = frozenset(link for _, link in _VERBS)
_NEGATIVE_WORDS = tuple(phrases("negative"))
_NEGATIVE = re.compile(rf"{listed('negative')}$")
_PRONOUN = re.compile(rf" {listed('pronouns')}(?= by$)")
# Short words such as "less" and 加 are operators only where they stand alone between numbers.
_CLEAR = any_of(w for w in _OPERATORS if w not in ("less", "take", "time", "over") and len(w) > 1)
_LABEL = rf"(?:[a-z]+ ){{0,2}}?|[{HAN}]{{0,4}}?"
_OPERATOR = re.compile(
    rf"(?P<onward>(?:{listed('onward')} ?){{1,4}})?(?P<sign>{any_of(_OPERATORS)})"
    rf"|(?:{_LABEL})(?P<labelled>{_CLEAR})"
    rf"|(?P<labelling>[加减乘除][上去以]?)(?![工少值免速权息外])[{HAN}]{{2,8}}"
)
_EQUALS = re.compile(
    rf"(?:{_LABEL})(?:{listed('onward')} ?){{0,4}}(?P<before>{listed('roughly')})?"
    rf"{listed('equals')}(?P<after> ?{listed('roughly')})?"
)


def _power(done: list[Token], token: Token) -> Token | None:
    """Take "squared" off the front of the words, and return what is left of them."""
    if not done or done[-1].kind not in ("amount", "close"):
        return token
    word = next(word for word in _POWERS if token.text.startswith(word))
    end, rest = token.start + len(word), token.text[len(word) :].lstrip()
    power = int(_POWERS[word])
    exponent = Amount(power, power, token.start, end, Notation(str(power), "words"))
    done += (
        Token("operator", "^", token.start, end),
        Token("amount", "", token.start, end, exponent),
    )
    return Token("words", rest, token.end - len(rest), token.end) if rest else None


def _read(done: list[Token], token: Token, ahead: Token) -> list[Token]:
    """The tokens for words that come before a number. May take a comma off `done`."""
    words, minus = token.text, []
    paused = len(done) > 1 and done[-1].text in (",", ".")
    follows = len(done) > paused and done[-1 - paused].kind in ("amount", "close")
    negative = words.endswith(_NEGATIVE_WORDS) and _NEGATIVE.search(words[-12:])
    if negative and not (follows and (_sign(words) or ("", ""))[1] == "-"):
        cut = len(words) - len(negative[0])
        words, minus = (
            words[:cut].rstrip(),
            [Token("operator", "-", token.start + cut, ahead.start)],
        )
    end = token.start + len(words)
    sign = None
    if follows and len(words) < 40:
        sign = (not paused and _between(done, words, ahead)) or _sign(words)
    if (
        sign
        and paused
        and sign[0] == "equals"
        and not words.startswith(("which", "that", "即", "得"))
    ):
        sign = None
    if not sign:
        return [Token("words", words, token.start, end), *minus] if words else minus
    kind, text = sign
    if paused:
        done.pop()
    return [
        Token("onward" if paused and kind == "operator" else kind, text, token.start, end),
        *minus,
    ]


def _between(done: list[Token], words: str, ahead: Token) -> tuple[Kind, str] | None:
    """Words whose meaning depends on their neighbours: "3/5 of 120", "divide 120 by 5"."""
    before = done[-2] if len(done) > 1 else done[-1]
    if words in _LINKS and before.text:
        verb = before.text.rpartition(" ")[2]
        if before.kind == "words" and (verb, words) in _VERBS:
            return "operator", _VERBS[verb, words]
    if words in ("of", "of the") and (
        _is_part(done[-1]) or before.text == "/" or done[-1].text == "}"
    ):
        return "operator", "*"
    if words == "的" and _is_part(ahead):
        return "operator", "*"
    return None


def _is_part(token: Token) -> bool:
    amount = token.amount
    return bool(amount and (amount.notation.measure.rate > 1 or 0 < amount.face < 1))


@lru_cache(maxsize=4096)
def _sign(words: str) -> tuple[Kind, str] | None:
    if found := _OPERATOR.fullmatch(_PRONOUN.sub("", words)):
        word = found["sign"] or found["labelled"] or found["labelling"]
        if word in _OPERATORS:
            return "onward" if found["onward"] else "operator", _OPERATORS[word]
    if found := _EQUALS.fullmatch(words):
        return "equals", f"{SAID}≈" if found["before"] or found["after"] else SAID
    return None
