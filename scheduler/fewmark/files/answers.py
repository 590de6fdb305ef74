"""Recognise the layout of a file of answers or texts, and read it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from fewmark.files.formats import Source
from fewmark.files.headers import ANSWERS, PERSONAL, TEXTS, Schema, key
from fewmark.files.platforms.canvas import CanvasClassic, CanvasNew
from fewmark.files.platforms.exports import Export
from fewmark.files.platforms.forms import GoogleForms, MicrosoftForms
from fewmark.files.platforms.moodle import Moodle
from fewmark.files.platforms.wide import read_wide
from fewmark.files.read.sheets import Sheet, read_listed, read_texts
from fewmark.files.read.tables import Table, only, tables_in
from fewmark_shared.records import LabelSet, Question, Subject

_TIER = 10_000
"""More than any count of known headers: a layout outranks those that are less certain."""


def read_rows(
    source: Source,
    subjects: Sequence[Subject],
    columns: Mapping[str, str],
    *,
    of_marks: bool = False,
) -> Sheet:
    if isinstance(subjects[0], LabelSet):
        return read_texts(source, subjects[0], columns, replace(TEXTS, of_marks=of_marks))
    questions = cast(Sequence[Question], subjects)
    return read_answers(source, questions, columns, replace(ANSWERS, of_marks=of_marks))


def read_answers(
    source: Source,
    questions: Sequence[Question],
    columns: Mapping[str, str] = {},
    schema: Schema = ANSWERS,
) -> Sheet:
    """`columns` gives the user's header for one of our columns, or for a question's id."""
    schema = schema.choosing(columns, [question.id for question in questions])
    tables, export = layout_of(source, schema)
    if export is None:
        return read_listed(tables, schema, questions)
    return read_wide(only(tables), export, schema, questions)


def layout_of(source: Source, schema: Schema) -> tuple[list[Table], Export | None]:
    """The tables of answers, and their kind of export unless they have one answer a row."""

    def rate(header: Sequence[str]) -> tuple[bool, int]:
        listed, known = schema.rate(header)
        if listed:
            return True, 2 * _TIER + known
        if len(header) > 2 and type(_export_with(header)) is not Export:
            return True, _TIER
        personal = sum(key(name) in PERSONAL for name in header)
        return 0 < personal < len(header), known + personal

    best, *rest = tables_in(source, rate)
    tier = best.rating[1] // _TIER
    tables = [best, *(table for table in rest if table.rating[1] // _TIER == tier)]
    if len(tables) == 1:  # Two classes' sheets are not fit if no header of theirs is known.
        own = [*map(key, best.header)]
        tables += [other for other in best.passed_over if [*map(key, other.header)] == own]
    mapped = not schema.chosen.keys().isdisjoint(("answer_id", "answer", "score"))
    if tier == 2 or mapped or schema.candidates(best.header)["question_id"]:
        return tables, None
    return tables, _export_with(best.header)


def _export_with(header: Sequence[str]) -> Export:
    kinds = (CanvasNew, CanvasClassic, Moodle, MicrosoftForms, GoogleForms, Export)
    return next(export for kind in kinds if (export := kind(header)).fits())
