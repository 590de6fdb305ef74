"""Find the questions that an export asks, and match them to those of the questions file."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from fewmark.files.cells import quoted
from fewmark.files.platforms.exports import Export, ItemColumns
from fewmark.files.platforms.shuffling import in_order, unshuffled
from fewmark.files.read.tables import Record, Table
from fewmark.folding import folded
from fewmark_shared.records import Question

_ALIKE, _CLEARLY_MORE = 70, 25
"""Of the likeness of two texts, out of 100."""
_NUMBERED = re.compile(
    r"(?:q|question|response|answer|第|[题題]目?|问题|作答|答案|回答)?_?(\d{1,4})[题題]?"
    r"((?:[._-]\d{1,3}|\((?:\d{1,2}|[a-z]|[ivx]{1,4})\)|(?<![a-z])[a-z]){0,3}?)(?:[.:、)](?!\d).*)?",
    re.DOTALL,
)


class QuizQuestion(Struct, frozen=True):
    """A question as an export shows it. With random questions one column holds several."""

    item: ItemColumns
    id: str
    text: str
    twin: int
    """How many earlier questions of the same attempt have the same text."""


@dataclass
class QuizKey:
    """What an export says of a question, in all of its rows."""

    references: set[str] = field(default_factory=set)
    maxima: set[str] = field(default_factory=set)
    answers: int = 0


def asked_in(
    record: Record, export: Export, items: Sequence[ItemColumns]
) -> Iterator[QuizQuestion]:
    texts: Counter[str] = Counter()
    for item in items:
        if question := export.question(record, item):
            text = unshuffled(question[1])
            yield QuizQuestion(item, *question, texts[text])
            texts[text] += 1


def survey(
    table: Table, export: Export, items: Sequence[ItemColumns]
) -> dict[QuizQuestion, QuizKey]:
    """Everything asked, in the order of the columns."""
    found: dict[QuizQuestion, QuizKey] = {}
    for record in export.attempts(table):
        for asked in asked_in(record, export, items):
            known = found.get(asked) or found.setdefault(asked, QuizKey())
            known.references.add(record.cells[asked.item.reference])
            known.maxima.add(export.mark(record, asked.item)[1])
            known.answers += 1
    for known in found.values():
        # Several right options are listed in the order in which each student saw them.
        given = sorted(known.references - {"", "-"}, reverse=True)
        known.references = set({in_order(text): text for text in given}.values())
        known.maxima -= {""}
    return dict(sorted(found.items(), key=lambda entry: entry[0].item.answer))


def number_of(name: str) -> str | None:
    """`3` for `Q3`, `Response 3`, `第3题` or `3. Why…`; `3a` for `3(a)`; `3.1` for `3(1)`."""
    if not (found := _NUMBERED.fullmatch(folded(name))):
        return None
    parts = re.findall(r"\d+|[a-z]+", found[2])
    return str(int(found[1])) + "".join(f".{p}" if p.isdecimal() else p for p in parts)


def match(
    table: Table,
    asked: Sequence[QuizQuestion],
    questions: Sequence[Question],
    chosen: Mapping[str, int],
) -> dict[QuizQuestion, Question]:
    """As the user says (`chosen` has a column for a question's id), else by id, text or number."""
    sharing = Counter(a.item.answer for a in asked)
    alone = [a for a in asked if sharing[a.item.answer] == 1]
    if mixed := [column for column in chosen.values() if sharing[column] > 1]:
        cause = "holds several questions: list each in the questions file, with its text"
        raise table.error(f"the column {quoted(table.header[mixed[0]])} {cause}")
    by_column = {chosen[question.id]: question for question in questions if question.id in chosen}
    matched = {a: by_column[a.item.answer] for a in asked if a.item.answer in by_column}
    for rule, among in ((_by_id, asked), (_by_text, asked), (_by_number, alone)):
        taken = {question.id for question in matched.values()}
        free = [question for question in questions if question.id not in taken]
        found = rule([a for a in among if a not in matched], free)
        matched |= found
    _check_numbers(table, asked, matched, found)
    return matched


def _check_numbers(
    table: Table,
    asked: Sequence[QuizQuestion],
    matched: Mapping[QuizQuestion, Question],
    by_number: Mapping[QuizQuestion, Question],
) -> None:
    """A form may count its question for the name or the class, which shifts every number."""
    from rapidfuzz import fuzz, process  # It is slow to import.

    texts = [folded(a.text) for a in asked]
    fits = {a: fuzz.ratio(folded(a.text), folded(question.text)) for a, question in matched.items()}
    for own, question in by_number.items():
        ((_, likeness, at),) = process.extract(
            folded(question.text), texts, scorer=fuzz.ratio, limit=1
        )
        is_nearer = likeness >= max(_ALIKE, fits[own] + _CLEARLY_MORE)
        if question.text and is_nearer and likeness > fits.get(asked[at], 0):
            cause = f"question {quoted(question.id)} has the number of {quoted(own.id)}"
            cause += f", but the words of {quoted(asked[at].id)}"
            raise table.error(cause, "name_column", name=question.id)


def _by_id(
    asked: Sequence[QuizQuestion], questions: Sequence[Question]
) -> dict[QuizQuestion, Question]:
    ids = {folded(q.id): q for q in questions}
    return {a: ids[folded(a.id)] for a in asked if folded(a.id) in ids}


def _by_text(
    asked: Sequence[QuizQuestion], questions: Sequence[Question]
) -> dict[QuizQuestion, Question]:
    """Questions with one text go in order, unless some of them are missing."""
    listed: dict[str, list[Question]] = {}
    for question in questions:
        listed.setdefault(unshuffled(question.text), []).append(question)
    twins = Counter(text for text, _ in {(unshuffled(a.text), a.twin) for a in asked})
    return {
        a: listed[text][a.twin]
        for a in asked
        if (text := unshuffled(a.text)) and a.twin < len(listed.get(text, ())) == twins[text]
    }


def _by_number(
    asked: Sequence[QuizQuestion], questions: Sequence[Question]
) -> dict[QuizQuestion, Question]:
    counts = Counter(number_of(q.id) for q in questions)
    numbers = {n: q for q in questions if (n := number_of(q.id)) is not None and counts[n] == 1}
    return {a: numbers[n] for a in asked if (n := number_of(a.id)) in numbers}
