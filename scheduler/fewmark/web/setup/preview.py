"""How a draft's file and key are understood. What cannot be read is told, and not raised."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy.orm import Session

from fewmark import files
from fewmark.files import Guess, Source
from fewmark.files.answers import layout_of
from fewmark.files.headers import ANSWERS, TEXTS
from fewmark.files.read.tables import tables_in
from fewmark.judges import notices, registry
from fewmark.judges.notices import JudgeNotice
from fewmark.web.setup import drafts, key_table
from fewmark.web.setup.key_table import KeyEntry
from fewmark_shared.errors import InputError
from fewmark_shared.methods import ModelKind
from fewmark_shared.records import Row, Subject
from fewmark_shared.tables import Draft

_SAMPLES = 5
_OF_ANSWERS = ("student_id", "question_id", "answer", "score", "answer_id")
_OF_TEXTS = ("text", "label", "id")


class Column(Struct, frozen=True):
    """One of ours, or in a file with a student a row, a question. Each may be given a header."""

    name: str
    is_question: bool
    chosen: str
    recognised: str


class Reading(Struct, frozen=True):
    """`rows` are by question, and `marked` have a person's mark or label already.

    `judges` say what each would be sent, were it chosen.
    """

    layout: str
    rows: dict[str, int]
    students: int
    marked: int
    sample: list[Row]
    judges: list[JudgeNotice]


class Preview(Struct, kw_only=True):
    """`reading` is None if the file has a `problem`, or the key has. A `guess` may be wrong."""

    id: int
    kind: ModelKind
    file_name: str
    encoding: str
    guess: Guess | None = None
    headers: Sequence[str] = ()
    first_lines: Sequence[Sequence[str]] = ()
    columns: Sequence[Column] = ()
    key: Sequence[KeyEntry] = ()
    reading: Reading | None = None
    problem: str | None = None


def of(session: Session, draft: Draft) -> Preview:
    shown = Preview(
        id=draft.id, kind=draft.kind, file_name=draft.file_name, encoding=draft.encoding
    )
    try:
        with drafts.opened(draft) as source:
            shown.guess = source.guess
            rows = drafts.key_of(draft, source)
            shown.key = key_table.entries(rows, draft.kind)
            _survey(shown, source, draft)
            if rows and not any(entry.problem for entry in shown.key):
                shown.reading = _read(session, source, key_table.read(rows, draft.kind), draft)
    except InputError as error:
        shown.problem = str(error)
    return shown


def _survey(shown: Preview, source: Source, draft: Draft) -> None:
    questions: list[str] = []
    if draft.kind == "grading":
        schema = ANSWERS.choosing(draft.columns, list(draft.columns))
        tables, export = layout_of(source, schema)
        questions = [each.rows[0].get("question_id", "") for each in shown.key if export]
        ours = _OF_ANSWERS[:3] if export else _OF_ANSWERS
    else:
        schema, ours = TEXTS.choosing(draft.columns), _OF_TEXTS
        tables = tables_in(source, schema.rate)
    shown.headers = header = tables[0].header
    found = {name: header[at[0]] for name, at in schema.candidates(header).items() if at}
    shown.columns = [
        Column(name, name not in ours, draft.columns.get(name, ""), found.get(name, ""))
        for name in dict.fromkeys((*ours, *filter(None, questions)))
    ]
    shown.first_lines = [each.cells[: len(header)] for each in tables[0].preview()[:_SAMPLES]]


def _read(session: Session, source: Source, subjects: Sequence[Subject], draft: Draft) -> Reading:
    sheet = files.read_rows(source, subjects, draft.columns)
    counts, students, marked = Counter[str](), set[str](), 0
    sample: list[Row] = []
    for row in sheet.rows:
        if len(sample) < _SAMPLES and counts[row.subject_id] * len(subjects) < _SAMPLES:
            sample.append(row)
        counts[row.subject_id] += 1
        students.add(row.student_id)
        marked += row.human is not None
    by_subject = {subject.id: counts[subject.id] for subject in subjects}
    sizes = [(subject, counts[subject.id]) for subject in subjects]
    judges = [
        notices.before(session, registry.find(session, each.name), sizes, None)
        for each in registry.everyone(session)
    ]
    return Reading(sheet.layout, by_subject, len(students - {""}), marked, sample, judges)
