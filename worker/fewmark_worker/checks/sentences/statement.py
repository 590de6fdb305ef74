"""What an answer says of the things that a check has found in it, and what is left unread."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Generic, NamedTuple

from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence.checks import KeyNotFound, WordsUnread
from fewmark_worker.checks.sentences.questions import QuestionWords
from fewmark_worker.checks.sentences.tokens import (
    Mention,
    T,
    Token,
    fold,
    is_han,
    outside,
    tokenise,
)
from fewmark_worker.checks.sentences.vocabulary import ROLES

_NUMBERING = re.compile(r"(?<![a-z0-9.])[1-9][.)、](?=\s*[^\s0-9])|[①-⑨](?=\s*\w)")
_LONE_A = re.compile(r"[aA](?! *\w)")  # no article, as in `vitamin C and A`
_BREAKS = ("and", "or", "contrast")
_QUOTED_STRETCHES, _QUOTED_LENGTH = 3, 60


@dataclass
class Statement(Generic[T]):
    given: list[Mention[T]] = field(default_factory=list)
    denied: list[Mention[T]] = field(default_factory=list)
    joints: set[str] = field(default_factory=set)
    """What stands between those that are given: `and`, `or`, `link`, or only a `space`."""
    unread: list[Span] = field(default_factory=list)
    reason: Span | None = None
    """From `because` to the end. Only its hedges count as unread."""
    cited: list[Mention[T]] = field(default_factory=list)
    """Those that stand in the reason."""

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(mention.span for mention in self.given)

    @property
    def unread_with_reason(self) -> list[Span]:
        return self.unread + ([self.reason] if self.reason else [])


class _Piece(NamedTuple):
    span: Span
    role: str


def read_statement(
    text: str, mentions: Sequence[Mention[T]], question: QuestionWords
) -> Statement[T]:
    """`mentions` are in order, and do not overlap."""
    pieces = _pieces(text, mentions, question)
    statement: Statement[T] = Statement()
    first = mentions[0].span if mentions else (len(text), len(text))
    for index, piece in enumerate(pieces):
        if piece.role == "reason" and piece.span > first:
            statement.reason = (piece.span[0], len(text))
            statement.cited = [mention for mention in mentions if mention.span > piece.span]
            statement.unread = [p.span for p in pieces[index:] if p.role in ("hedge", "contrast")]
            pieces = pieces[:index]
            break
    _weigh(text, pieces, iter(mentions), statement)
    statement.unread = sorted({*statement.unread, *_stray_question_words(pieces)})
    return statement


def doubts(text: str, unread: Sequence[Span], missed: str = "") -> tuple[Evidence, ...]:
    """Names the unread stretches, and the key if it was `missed`."""
    spans: list[Span] = []
    for start, end in sorted(unread):
        if spans and not text[spans[-1][1] : start].strip():
            start, earlier_end = spans.pop()
            end = max(end, earlier_end)
        spans.append((start, end))
    del spans[_QUOTED_STRETCHES:]
    words = tuple(text[start:end][:_QUOTED_LENGTH] for start, end in spans)
    evidence: list[Evidence] = [KeyNotFound(missed)] if missed else []
    return (*evidence, WordsUnread(words, spans=tuple(spans))) if spans else tuple(evidence)


def _pieces(text: str, mentions: Sequence[Mention[T]], question: QuestionWords) -> list[_Piece]:
    """The text in order, without its fillers."""
    tokens = outside(tokenise(text), mentions)
    numbering = [Mention("and", match.span()) for match in _NUMBERING.finditer(fold(text))]
    starts = {token.start for token in tokens}
    known = [mention for mention in numbering if mention.span[0] in starts]
    pieces = [_Piece(mention.span, "mention") for mention in mentions]
    for run in _runs(outside(tokens, known), mentions):
        nouns = question.class_nouns(run)
        repeated = question.repeated(run)
        roles = ROLES.find(outside(run, nouns + question.negations(run)))
        roles = [role for role in roles if not _LONE_A.match(text, role.span[0])]
        known += roles + nouns
        pieces += [
            _Piece((token.start, token.end), "repeated" if token in repeated else "unknown")
            for token in outside(run, nouns + roles)
        ]
    return sorted(pieces + [_Piece(span, role) for role, span in known if role != "filler"])


def _runs(tokens: Sequence[Token], mentions: Sequence[Mention[T]]) -> list[list[Token]]:
    """The tokens between one mention and the next, so that no phrase reaches across one."""
    starts = [mention.span[0] for mention in mentions]
    return [list(run) for _, run in groupby(tokens, lambda token: bisect(starts, token.start))]


def _weigh(
    text: str, pieces: list[_Piece], mentions: Iterator[Mention[T]], statement: Statement[T]
) -> None:
    """Sorts the mentions into given and denied. A negation of unclear reach is unread."""
    between: set[str] = set()
    denial: Span | None = None
    edge = _Piece((0, 0), "and")
    weighty = [edge, *(piece for piece in pieces if piece.role != "link"), edge]
    negated = {}
    for piece, following in pairwise(weighty):
        if piece.role == "negation" and following.role == "mention" and _binds(text, piece.span):
            negated[following.span] = piece.span
        elif piece.role in ("negation", "unknown", "hedge", "reason"):
            statement.unread.append(piece.span)
    for piece in pieces:
        if piece.role == "contrast" and not denial:
            statement.unread.append(piece.span)
        if piece.role != "mention":
            between.add("stop" if denial and text[piece.span[0]] in ",，;；.。\n" else piece.role)
            continue
        if piece.span in negated or (denial and between == {"or"}):
            denial = negated.get(piece.span, denial)
            statement.denied.append(next(mentions))
        else:
            if denial and not between & {"stop", "contrast", "link"}:
                statement.unread.append(denial)
            if statement.given:
                statement.joints |= between & {"and", "or", "link"} or {"space"}
            statement.given.append(next(mentions))
            denial = None
        between = set()


def _binds(text: str, negation: Span) -> bool:
    """In `A不选 B` the negation looks back, and `no` is as often a second thought as a denial."""
    start, end = negation
    if is_han(text[start]):
        return not text[end : end + 1].isspace()
    return fold(text[start:end]) != "no"


def _stray_question_words(pieces: list[_Piece]) -> Iterator[Span]:
    """Words of the question are harmless only across a link: `the gas in air is nitrogen`.

    Next to a mention they may change it (`sodium chloride`), and alone they are another answer.
    """
    for _, group in groupby(pieces, lambda piece: piece.role in _BREAKS):
        clause = list(group)
        answered = any(piece.role == "mention" for piece in clause)
        for _, side in groupby(clause, lambda piece: piece.role == "link"):
            words = list(side)
            if not answered:
                yield from (piece.span for piece in words if piece.role in ("repeated", "noun"))
            elif any(piece.role == "mention" for piece in words):
                yield from (piece.span for piece in words if piece.role == "repeated")
