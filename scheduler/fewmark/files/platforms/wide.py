"""Read an export or a sheet that has a student a row, as one row for each answer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from fewmark.files.cells import number_in, quoted
from fewmark.files.headers import ABSENT, BARE_ID, EMAIL, NAME, SCORE, Schema, key, place_of
from fewmark.files.platforms.exports import Export, ItemColumns
from fewmark.files.platforms.matching import QuizKey, QuizQuestion, asked_in, match, survey
from fewmark.files.read.grids import check_size
from fewmark.files.read.ids import Ids, answer_id
from fewmark.files.read.sheets import Sheet
from fewmark.files.read.students import Students, best_column, names_someone
from fewmark.files.read.tables import Record, Table
from fewmark.results import EXPORT_SCORE
from fewmark_shared.explanations import plain
from fewmark_shared.records import HumanMark, Question, Row, Text, within

_MOST_NAMED = 10


def read_wide(table: Table, export: Export, schema: Schema, questions: Sequence[Question]) -> Sheet:
    of_student = ("student_id", "attempt", "marker", "this_student_only")
    at = table.locate(schema, (*of_student, *schema.chosen))
    chosen = {name: at[name] for name in schema.chosen if name not in schema.aliases}
    items = export.items()
    if strays := set(chosen.values()) - {item.answer for item in items}:
        raise table.error(f"{quoted(table.header[min(strays)])} is not a column of answers")
    student = at["student_id"] if "student_id" in schema.chosen else _student_column(table, export)
    alone = at["this_student_only"]
    items = [item for item in items if item.answer not in (student, at["attempt"], alone)]
    known = survey(table, export, items)
    matched = match(table, list(known), questions, chosen)
    for asked in matched:
        table.require(asked.item.answer)
    spare = [a.text or a.id for a in known if not (a in matched or export.is_general(a.item))]
    found = {question.id for question in matched.values()}
    missing = [question.id for question in questions if question.id not in found]
    _check(table, export, known, matched, missing, spare)
    size = sum(known[asked].answers for asked in matched)
    check_size(table.grid.name, size)

    used = {student, at["attempt"], at["marker"], alone, *(asked.item.answer for asked in matched)}
    used.update(column for item in export.items() for column in export.attached(item))
    used -= _comments_without_marks(table, export, {asked.item for asked in matched})
    others = table.others(used, [*schema.aliases, EXPORT_SCORE])
    students = Students(table, student, export.attempts(table), or_name=True)
    attempts, of_rows = _attempt_numbers(table, export, students, at["attempt"])
    being_marked = _being_marked(table, export, items, matched)

    def rows() -> Iterator[Row]:
        ids = Ids()
        for position, record in enumerate(export.attempts(table), 1):
            cells, who, answered = record.cells, students.of(record), set()
            attempt = cells[at["attempt"]] or str(attempts[record.row])
            marker, this_student_only = cells[at["marker"]], record.says_yes(alone)
            passed = tuple([cells[i] for i in others.values()])
            for asked in filter(matched.__contains__, asked_in(record, export, items)):
                question = matched[asked]
                if question.id in answered:
                    cause = f"another column is question {quoted(question.id)} too"
                    raise record.error(asked.item.answer, cause, "name_column", name=question.id)
                answered.add(question.id)
                score = _human_score(record, export, asked.item, question)
                said = (marker, this_student_only, export.comment(record, asked.item))
                human = None if score is None else HumanMark(score, (), *said)
                row_id = ids.made(answer_id(who, question.id, attempt), position)
                text = Text(export.answer(record, asked.item))
                zero = (
                    question.id in being_marked
                    and not human
                    and _shows_mark(record, export, asked.item)
                )
                shown = ("0" if zero else "",) if being_marked else ()
                yield Row(row_id, question.id, text, human, who, attempt, passed + shown, zero)

    unmatched = _unmatched(missing, spare)
    scores = [
        title for i, title in enumerate(table.header) if key(title) in SCORE and i not in used
    ]
    if len(scores) > 1:  # They may be subtotals or maxima.
        of_rows.append(f"columns not read as marks, as they name no question: {_listed(scores)}")
    layout = table.described(_described(export, matched, unmatched, of_rows))
    columns = (*others, EXPORT_SCORE) if being_marked else tuple(others)
    return Sheet(
        layout, columns, rows(), alone != ABSENT, size=size, unmatched=unmatched, is_export=True
    )


def _comments_without_marks(table: Table, export: Export, items: set[ItemColumns]) -> set[int]:
    """The columns with a comment that no mark carries. They pass through, so none is lost."""
    items = {item for item in items if item.feedback != ABSENT}
    return {
        item.feedback
        for record in (export.attempts(table) if items else ())
        for item in items
        if export.comment(record, item) and not _shows_mark(record, export, item)
    }


def _being_marked(
    table: Table,
    export: Export,
    items: Sequence[ItemColumns],
    matched: Mapping[QuizQuestion, Question],
) -> set[str]:
    """The questions with both a person's mark and a 0 that may or may not be one."""
    marked: set[str] = set()
    with_zero: set[str] = set()
    for record in export.attempts(table) if export.placeholder_zeros else ():
        for asked in filter(matched.__contains__, asked_in(record, export, items)):
            question = matched[asked]
            if _human_score(record, export, asked.item, question) is not None:
                marked.add(question.id)
            elif _shows_mark(record, export, asked.item):
                with_zero.add(question.id)
    return marked & with_zero


def _shows_mark(record: Record, export: Export, item: ItemColumns) -> bool:
    return bool(export.mark(record, item)[0].strip("-–—"))


def _unmatched(missing: Sequence[str], spare: Sequence[str]) -> str:
    """`_check` has refused a file with both."""
    if missing:
        return f"questions not marked, as they have no column: {_listed(missing)}"
    return (
        f"columns not marked, as the questions file lacks them: {_listed(spare)}" if spare else ""
    )


def _described(
    export: Export, matched: Iterable[QuizQuestion], unmatched: str, of_rows: Sequence[str]
) -> str:
    """The layout's name, and all that is left out."""
    notes = [unmatched, *of_rows] if unmatched else [*of_rows]
    if export.placeholder_zeros and any(asked.item.score != ABSENT for asked in matched):
        notes.append("its marks are kept, except a 0 with no sign that a person gave it")
    return f"{export.name} ({'; '.join(notes)})" if notes else export.name


def _listed(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
    return ", ".join(map(quoted, names[:_MOST_NAMED])) + more


def _check(
    table: Table,
    export: Export,
    known: Mapping[QuizQuestion, QuizKey],
    matched: Mapping[QuizQuestion, Question],
    missing: Sequence[str],
    spare: Sequence[str],
) -> None:
    """Either side may have more questions than the other. If both have, one was not recognised."""
    if not known:
        raise table.error("there are no finished attempts")
    if not matched and type(export) is Export:
        cause = "no column 'question_id', nor one for any question"
        raise table.lacks(cause, "name_column", name=missing[0])
    if missing and (spare or not matched):
        cause = f"no column for question {quoted(missing[0])}"
        raise table.lacks(cause, "name_column", name=missing[0])
    columns = {asked.item for asked in matched}
    if stray := next((a for a in known if a.item in columns and a not in matched), None):
        raise table.error(
            f"some students got {quoted(stray.text)} as {quoted(stray.id)}, and the questions file "
            "lacks it. Add it, or their totals would be short"
        )
    for asked in matched:
        if len(known[asked].references) > 1:
            raise table.error(
                f"{quoted(table.header[asked.item.answer])} holds several questions that differ "
                "only in their right answers. Export it with question texts that tell them apart"
            )


def _student_column(table: Table, export: Export) -> int:
    records = list(export.attempts(table.preview()))
    firsts = [place_of(headers, table.header) for headers in export.students]
    # A form that is open to all leaves its own column of names empty, and may ask for the name.
    known = frozenset().union(*export.students)
    columns = [*firsts, *(i for i, h in enumerate(table.header) if key(h) in known)]
    email, bare = place_of(EMAIL, table.header), place_of(BARE_ID, table.header)
    if type(export) is Export and all("@" in record.cells[email] for record in records):
        # An `id` that counts up from 1 numbers the responses, and not the students.
        numbers = [int(n) if (n := record.cells[bare][:9]).isdecimal() else 0 for record in records]
        if numbers[:1] == [1] and numbers == sorted(set(numbers)):
            columns = [column for column in columns if column != bare]
    # A gradebook cannot match names, so a number that most have goes first.
    ids = [i for i in columns if i != ABSENT and key(table.header[i]) not in NAME]
    usual = [i for i in ids if 2 * sum(names_someone(r, i) for r in records) > len(records)]
    return best_column(records, usual or columns)


def _attempt_numbers(
    table: Table, export: Export, students: Students, attempt: int
) -> tuple[dict[int, int], list[str]]:
    """Each row's place among its student's attempts, and notes on the rows to look at."""
    rows: defaultdict[str, list[tuple[datetime | None, int]]] = defaultdict(list)
    skipped, by_name = [], []
    for record in export.joined(table):
        if not export.is_attempt(record):
            skipped.append(record.row)
        else:
            rows[students.of(record)].append((export.started(record), record.row))
            by_name += [students.of(record)] if students.lacks_id(record) else []
    numbers, order = {}, ""
    for student, attempts in rows.items():
        if all(started for started, _ in attempts):
            attempts.sort()
        elif student and len(attempts) > 1:
            order = ", in the file's order"
        numbers.update({row: number for number, (_, row) in enumerate(attempts, 1)})
    nameless = [row for _, row in rows.pop("", ())]
    repeated = [student for student, own in rows.items() if len(own) > 1 and attempt == ABSENT]
    notes = []
    if skipped:
        notes.append(f"rows skipped as sums or unfinished attempts: {_counted(skipped)}")
    if nameless and rows:
        notes.append(f"rows that name no student: {_counted(nameless)}")
    if by_name:
        notes.append(f"students known by name, as their id is blank: {_listed(by_name)}")
    if repeated:
        notes.append(
            f"students whose several rows are taken as attempts{order}: {_listed(repeated)}"
        )
    return numbers, notes


def _counted(rows: Sequence[int]) -> str:
    return f"{len(rows):,}, {'from' if len(rows) > 1 else 'in'} row {min(rows)}"


def _human_score(
    record: Record, export: Export, item: ItemColumns, question: Question
) -> float | None:
    if not _shows_mark(record, export, item):
        return None
    mark, maximum = export.mark(record, item)
    try:
        score, out_of = number_in(mark), number_in(maximum) if maximum else question.max_score
        if score == 0 and not export.confirmed(record, item):
            return None
        if score and out_of != question.max_score:
            cause = f"this mark is out of {plain(out_of)}, but question {quoted(question.id)} "
            raise ValueError(f"{cause}has the maximum {plain(question.max_score)}")
        return within(score, question.max_score)
    except ValueError as error:
        raise record.error(item.score, str(error)) from None
