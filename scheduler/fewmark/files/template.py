"""Start a questions file from what a file of answers already knows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from fewmark.files.answers import layout_of
from fewmark.files.cells import unguard
from fewmark.files.formats import Source
from fewmark.files.headers import ANSWERS, Schema, keys, place_of
from fewmark.files.platforms.exports import Export
from fewmark.files.platforms.matching import QuizQuestion, number_of, survey
from fewmark.files.platforms.shuffling import unshuffled
from fewmark.files.read.sheets import LISTED
from fewmark.files.read.tables import Table, only
from fewmark.files.write.plain import write_table

_HEADER = ("question_id", "question", "reference", "max_score")
_LONGEST_ID = 12


def write_questions_template(path: Path, export: Source, columns: Mapping[str, str] = {}) -> str:
    """Returns the name of the export's layout."""
    schema = ANSWERS.choosing(columns, list(columns))
    tables, kind = layout_of(export, schema)
    rows = list(_from_wide(only(tables), kind, schema) if kind else _from_listed(tables[0], schema))
    if not rows:
        raise tables[0].lacks("no questions were found")
    write_table(path, _HEADER, rows)
    return kind.name if kind else LISTED


def _from_listed(table: Table, schema: Schema) -> Iterator[list[str]]:
    at = table.locate(schema)
    text, reference = (
        place_of(keys(h), table.header) for h in ("question, 题目", "reference, 参考答案")
    )
    seen = set()
    for record in table:
        if record.filled(at["question_id"]) not in seen:
            seen.add(record.cells[at["question_id"]])
            yield [record.cells[i] for i in (at["question_id"], text, reference, at["max_score"])]


def _from_wide(table: Table, export: Export, schema: Schema) -> Iterator[list[str]]:
    chosen = {column: name for name, column in table.locate(schema, schema.chosen).items()}
    items = [
        item
        for item in export.items()
        if chosen.get(item.answer) not in schema.aliases
        and (item.answer in chosen or not export.is_general(item))
    ]
    known = survey(table, export, items)
    sharing = Counter(asked.item.answer for asked in known)
    listed: set[tuple[str, int]] = set()
    names = {
        asked: chosen.get(asked.item.answer) or _name(asked, items.index(asked.item) + 1)
        for asked in known
    }
    reserved = set(names.values())
    numbered = {names[asked] for asked in known if number_of(asked.id)}
    taken: set[str] = set()
    for asked, facts in known.items():
        # Moodle has no ids, and may show one question in several columns.
        wording = "" if asked.id.isdecimal() else unshuffled(asked.text)
        if (same := (wording or asked.id, asked.twin)) in listed:
            continue
        listed.add(same)
        name = names[asked]
        is_made_up = not (number_of(asked.id) or asked.item.answer in chosen)
        is_anothers = name in taken or (is_made_up and name in numbered)
        if is_anothers or (sharing[asked.item.answer] > 1 and name != asked.id):
            variants = (f"{names[asked]}.{number}" for number in count(1 + is_anothers))
            name = next(each for each in variants if each not in taken | reserved)
        taken.add(name)
        reference, maximum = (_sole(found) for found in (facts.references, facts.maxima))
        yield [name, asked.text if asked.text != name else "", unguard(reference), maximum]


def _name(asked: QuizQuestion, position: int) -> str:
    """A platform's own id, or a header such as `第3题`, or else one made from its number."""
    number = number_of(asked.id)
    if asked.id.isdecimal() or (number and asked.id == asked.text and len(asked.id) <= _LONGEST_ID):
        return asked.id
    return f"Q{number or position}" if number or asked.text else asked.id


def _sole(values: set[str]) -> str:
    return next(iter(values)) if len(values) == 1 else ""
