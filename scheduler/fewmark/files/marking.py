"""Write a job's results, and rows for people to mark."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from fewmark.files.alike import doubtful_first
from fewmark.files.columns import (
    ResultColumns,
    blind_columns,
    context,
    filled,
    label_set,
    on_outcomes,
    questions_in,
    result_columns,
)
from fewmark.files.output import is_workbook, write_table
from fewmark.files.sheets import REVIEW
from fewmark.files.totals import Totals
from fewmark.results import Results
from fewmark_shared.records import Row, Subject


def write_results(path: Path, results: Results) -> None:
    """Every row in input order. An xlsx file is the marking workbook."""
    columns = result_columns(results)
    if is_workbook(path):
        _write_workbook(path, results, columns)
    else:
        write_table(path, list(columns), (filled(columns, outcome) for outcome in results))


def write_for_marking(
    path: Path, rows: Iterable[Row], subjects: Mapping[str, Subject], columns: tuple[str, ...]
) -> None:
    """Rows to mark or label blind: `score` or `label` is empty."""
    blind = blind_columns(subjects, columns)
    lines = (filled(blind, row) for row in rows)
    if is_workbook(path):
        from fewmark.files.workbook import workbook

        labels = label_set(subjects)
        with workbook(path, labels) as book:
            book.sheet("To mark", list(blind), "label" if labels else "score").extend(lines)
    else:
        write_table(path, list(blind), lines)


def _write_workbook(path: Path, results: Results, columns: ResultColumns) -> None:
    from fewmark.files.workbook import workbook

    labels, questions = label_set(results.subjects), questions_in(results.subjects)
    beside = _review_columns(results, columns)
    entry = "human_label" if labels else "human_score"
    doubtful, totals = [], Totals(questions)
    with workbook(path, labels) as book:
        review = book.sheet(REVIEW, list(beside), entry)
        everything = book.sheet("Texts" if labels else "Marks", list(columns), entry)
        for outcome in results:
            everything.append(filled(columns, outcome))
            if outcome.status == "review":
                doubtful.append(outcome)
            if outcome.row.student_id or outcome.row.attempt:
                totals.add(outcome)
        review.extend(filled(beside, outcome) for outcome in doubtful_first(doubtful))
        if not doubtful:
            everything.open_first()
        if totals.attempts:
            header, rows = totals.table(results.columns)
            book.sheet("Totals", header).extend(rows)


def _review_columns(results: Results, columns: ResultColumns) -> ResultColumns:
    if label_set(results.subjects):
        names = ["id", "text", "human_label", "machine_label", "confidence", "explanation"]
    else:
        columns = columns | on_outcomes(context(questions_in(results.subjects)))
        names = ["question_id", "question", "reference", "answer", "human_score", "machine_score"]
        names += ["max_score", "confidence", "explanation"]
        names += [name for name in columns if name.startswith(("score:", "machine_score:"))]
        names += ["marker", "this_student_only", "answer_id"]
    return {name: columns[name] for name in names}
