"""Write each student's total in the form that Moodle's or Canvas's gradebook imports."""

import html
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from fewmark.files.cells import number_in, quoted
from fewmark.files.formats import Cell
from fewmark.files.headers import ABSENT, EMAIL, NAME, SECTION, keys, place_of
from fewmark.files.write.columns import questions_in
from fewmark.files.write.plain import write_table
from fewmark.files.write.scratch import scratch_database
from fewmark.files.write.totals import Attempt, Totals
from fewmark.results import Results, RowOutcome
from fewmark_shared.errors import InputError
from fewmark_shared.explanations import explain, plain

Which = Literal["last", "best", "first"]
_Table = tuple[list[str], list[list[Cell]]]


def write_gradebook(
    path: Path,
    results: Results,
    format: Literal["moodle", "canvas"],
    *,
    item: str,
    attempt: Which | None,
    unreviewed: bool,
) -> int:
    """Returns how many students were left out because their total rests on unreviewed marks."""
    if path.suffix.lower() != ".csv":
        raise InputError("a gradebook imports CSV: name a .csv file")
    if not questions_in(results.subjects):
        raise InputError("a gradebook takes marks, and this job classified texts")
    students = _attempts_by_student(results)
    chosen = []
    for attempts in students:
        counting = _counting(attempts, attempt)
        if unreviewed or not any(a.unreviewed for a in counting):
            chosen.append(max(counting, key=lambda a: a.total))
    layout = _moodle if format == "moodle" else _canvas
    write_table(path, *layout(chosen, results.columns, item))
    return len(students) - len(chosen)


def _attempts_by_student(results: Results) -> list[list[Attempt]]:
    questions = questions_in(results.subjects)
    students: dict[str, list[Attempt]] = {}
    with scratch_database() as scratch:
        totals = Totals(scratch)
        for outcome in results:
            row = outcome.row
            if not row.student_id:
                cause = f"a gradebook needs a student_id, and answer {quoted(row.id)} has none"
                raise InputError(cause)
            totals.add(outcome, _feedback(outcome, questions[row.subject_id].max_score))
        for attempt in totals:
            if attempt.is_repeat:
                student, question = quoted(attempt.student_id), quoted(next(iter(attempt.scores)))
                raise InputError(
                    f"student {student} answered question {question} more than once: "
                    "number the attempts in an `attempt` column"
                )
            students.setdefault(attempt.student_id, []).append(attempt)
    return list(students.values())


def _feedback(outcome: RowOutcome, max_score: float) -> str:
    """A marker's comment, or else the machine's reasons if the mark is the machine's own."""
    line = f"{outcome.row.subject_id}: {plain(outcome.score)}/{plain(max_score)}"
    if outcome.comment:
        return f"{line} {outcome.comment}"
    if outcome.status == "human" or outcome.score != outcome.result.value:
        return line
    return f"{line} {explain(outcome.result.evidence, outcome.language, for_student=True)}".strip()


def _counting(attempts: list[Attempt], which: Which | None) -> list[Attempt]:
    """The attempts that the total rests on. Any of them might prove the best on review."""
    if len(attempts) == 1 or which == "best":
        return attempts
    student = quoted(attempts[0].student_id)
    if which is None:
        cause = f"student {student} has {len(attempts)} attempts: say which counts"
        raise InputError(cause, "choose_attempt")
    try:
        ordered = sorted(attempts, key=lambda attempt: number_in(attempt.number))
    except ValueError as error:
        raise InputError(f"cannot order the attempts of student {student}: {error}") from None
    return ordered[:1] if which == "first" else ordered[-1:]


def _cell(attempt: Attempt, place: int) -> str:
    return "" if place == ABSENT else attempt.cells[place]


def _moodle(attempts: list[Attempt], columns: Sequence[str], item: str) -> _Table:
    email = place_of(EMAIL, columns)
    users = [_cell(attempt, email) or attempt.student_id for attempt in attempts]
    by_email = all("@" in user for user in users)
    if not by_email:
        users = [attempt.student_id for attempt in attempts]
    if twice := [user for user, count in Counter(users).items() if count > 1]:
        raise InputError(f"{quoted(twice[0])} has two different ids: give each student one")
    # Moodle shows feedback as HTML, and an explanation may quote the student.
    rows: list[list[Cell]] = [
        [user, attempt.total, html.escape("\n".join(attempt.feedback), quote=False)]
        for user, attempt in zip(users, attempts, strict=True)
    ]
    return ["Email address" if by_email else "ID number", item, f"{item} feedback"], rows


def _canvas(attempts: list[Attempt], columns: Sequence[str], item: str) -> _Table:
    """Canvas looks `ID` up first, among its own ids, so a school's number must not stand there.

    There is no row of Points Possible, which would overwrite an assignment's own.
    """
    is_export = "SISID" in columns or place_of(keys("n correct"), columns) != ABSENT
    own_id = place_of(keys("canvas_id, id" if is_export else "canvas_id"), columns)
    name, sis_id, section = (place_of(k, columns) for k in (NAME, keys("sis_id"), SECTION))
    rows: list[list[Cell]] = []
    for attempt in attempts:
        student = attempt.student_id
        login, number = (student, "") if "@" in student else ("", student)
        if is_export and own_id == ABSENT:
            ids = [number, _cell(attempt, sis_id), login]
        else:
            ids = [_cell(attempt, own_id), _cell(attempt, sis_id) or number, login]
        rows.append([_cell(attempt, name) or student, *ids, _cell(attempt, section), attempt.total])
    return ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", item], rows
