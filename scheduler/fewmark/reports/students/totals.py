"""A sheet for a teacher to read: a student a row, with each question's mark and the total."""

from pathlib import Path

from msgspec.structs import replace

from fewmark.files.formats import Cell
from fewmark.files.headers import PERSONAL, key
from fewmark.files.write.columns import questions_in
from fewmark.files.write.plain import write_table
from fewmark.files.write.scratch import scratch_database
from fewmark.files.write.totals import Attempt, Totals
from fewmark.reports.words import Words
from fewmark.results import Results
from fewmark_shared.errors import InputError
from fewmark_shared.language import Language


def write(path: Path, results: Results, language: Language) -> None:
    """Each attempt has a row, as has each answer of nobody's.

    It shows no guess, nor a total that would rest on one.
    """
    questions, say = questions_in(results.subjects), Words(language, of_labels=False)
    names = [i for i, name in enumerate(results.columns) if key(name) in PERSONAL]
    waiting: set[tuple[str, str, str]] = set()
    attempts: set[str] = set()
    with scratch_database() as scratch:
        totals, has_students = Totals(scratch), False
        for outcome in results if questions else ():
            row = outcome.row
            has_students |= bool(row.student_id)
            if not row.student_id:
                row = replace(row, student_id=f"{say('totals_nobody')} {row.id}")
            totals.add(replace(outcome, row=row))
            attempts.add(row.attempt)
            if outcome.status == "review":
                waiting.add((row.student_id, row.attempt, row.subject_id))
        if not (questions and has_students):
            cause = "totals need marks, and a column that says whose each answer is"
            raise InputError(cause, code="no_students")
        has_attempts = len(attempts) > 1

        def line(each: Attempt) -> list[Cell]:
            who = [each.student_id, *(each.cells[i] for i in names), *[each.number] * has_attempts]
            marks = [
                None if (each.student_id, each.number, name) in waiting else each.scores.get(name)
                for name in questions
            ]
            return [*who, *marks, say("total_pending") if each.unreviewed else each.total]

        header = [say("totals_student"), *(results.columns[i] for i in names)]
        header += [*[say("totals_attempt")] * has_attempts, *questions, say("totals_total")]
        write_table(path, header, map(line, totals))
