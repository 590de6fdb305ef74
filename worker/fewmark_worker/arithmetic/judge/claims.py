"""The statements that an answer makes itself, with what is known of each worked out once."""

from functools import cached_property
from typing import NamedTuple

from fewmark_worker.arithmetic.amounts.units import Number, magnitude
from fewmark_worker.arithmetic.journal.lines import lines_of
from fewmark_worker.arithmetic.judge.matching import Match, match
from fewmark_worker.arithmetic.read.context import Cues, cues_of, has
from fewmark_worker.arithmetic.read.statements import Statement, read
from fewmark_worker.arithmetic.read.vocabulary import Vocabulary
from fewmark_worker.arithmetic.reference.question import ParsedQuestion, squeezed
from fewmark_worker.arithmetic.reference.targets import Target
from fewmark_worker.arithmetic.word_lists import terms


class QuestionContext(NamedTuple):
    """What is known of a question before any answer to it."""

    asked: ParsedQuestion
    vocabulary: Vocabulary
    vocabulary_of_key: Vocabulary
    """Of the references, and of the question only the clauses that ask."""
    shared: bool
    """An answer holds several marking points."""
    several: bool
    """An answer holds several results."""


class Claims:
    """An answer's statements, less those copied from the question, against all of its targets."""

    def __init__(self, original: str, setting: QuestionContext) -> None:
        self.original = original
        self.reading = reading = read(original)
        self.asked, self.vocabulary, self.vocabulary_of_key, self.shared, self.several = setting
        self.statements = [s for s in reading.statements if s.steps or not self._is_copied(s)]
        self._contexts: dict[int, Cues] = {}
        self._matches: dict[Target, dict[int, Match]] = {}

    def context(self, statement: Statement) -> Cues:
        if statement.start not in self._contexts:
            self._contexts[statement.start] = cues_of(self.reading, statement)
        return self._contexts[statement.start]

    def matches(self, target: Target) -> dict[int, Match]:
        """By the statement's start."""
        if target not in self._matches:
            reading, asked = self.reading, self.asked
            self._matches[target] = {
                s.start: match(reading, s, target, asked) for s in self.statements
            }
        return self._matches[target]

    def between(self, one: Statement, other: Statement) -> str:
        return self.reading.text[min(one.end, other.end) : max(one.start, other.start)]

    def is_firm(self, statement: Statement, target: Target) -> bool:
        """Whether it is put forward as a result, and not as the setting or a part of one."""
        context = self.context(statement)
        if statement.steps or context.denied or context.announced:
            return not context.denied
        form, size = statement.amount.notation.form, magnitude(statement.amount.face)
        if statement.chain.loose or context.bounded or context.passing:
            return False
        if form == "sum":
            return statement.chain.named or target.amount.notation.form == "sum"
        if form == "words" and size == 1 and (context.after or not context.linked):
            return not context.label or (context.linked and len(terms(context.after)) < 2)
        if form == "words" or size in target.known:
            return context.linked or not context.label or has("concluding", context.before)
        return True

    @cached_property
    def used(self) -> dict[Number, int]:
        """Where each size is last an operand."""
        results = {s.amount.start for s in self.statements if s.amount.notation.form != "sum"}
        return {magnitude(a.face): a.start for a in self.reading.amounts if a.start not in results}

    @cached_property
    def posted(self) -> frozenset[int]:
        """The starts of the statements that are amounts in a journal entry."""
        lines = lines_of(self.reading)
        if len({line.debit for line in lines}) < 2:
            return frozenset()
        first, last = lines[0].start, lines[-1].end
        return frozenset(s.start for s in self.statements if first <= s.start < last)

    def _is_copied(self, statement: Statement) -> bool:
        question, text = self.asked.text, self.reading.text
        if (
            not self.asked.givens
            or squeezed(statement.amount.notation.text) not in self.asked.written
        ):
            return False
        if statement.amount.notation.form == "sum":
            return True
        own = squeezed(text[statement.start : statement.end])
        before = squeezed(text[max(0, statement.start - 24) : statement.start])
        after = squeezed(text[statement.end : statement.end + 24])
        width = 12 if (before + after).isascii() else 5
        whole = before + own + after
        return (
            (len(before) >= width and before[-width:] + own in question)
            or (len(after) >= width and own + after[:width] in question)
            or (len(whole) > len(own) + width // 2 and whole in question)
        )
