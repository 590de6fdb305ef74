"""Write a job's results, and rows for people to mark."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fewmark.files import stamps
from fewmark.files.checksums import checksum
from fewmark.files.formats import Cell, is_workbook
from fewmark.files.headers import CHECKSUM, REVIEW, STAMP
from fewmark.files.write.columns import filled, label_set, layout_for, questions_in
from fewmark.files.write.plain import write_table
from fewmark.files.write.review_order import ReviewOrder
from fewmark.files.write.scratch import scratch_database
from fewmark.files.write.totals import Totals
from fewmark.files.write.workbook import workbook
from fewmark.results import Results, Stamp
from fewmark_shared.records import Row, Subject


def write_results(path: Path, results: Results) -> None:
    """Every row in input order. An xlsx file is the marking workbook."""
    if is_workbook(path):
        _write_workbook(path, results)
    else:
        columns = layout_for(results.subjects).results(results)
        _write_plain(path, list(columns), (filled(columns, outcome) for outcome in results))


def write_for_marking(
    path: Path,
    rows: Iterable[Row],
    subjects: Mapping[str, Subject],
    columns: tuple[str, ...],
    decisions: Mapping[str, int] = {},
) -> None:
    """Rows to mark or label blind: `score` or `label` is empty.

    `decisions` counts, by id, those of the rows that have had any.
    """
    layout = layout_for(subjects)
    blind = layout.blind(subjects, columns)
    blind[STAMP] = lambda row: stamps.written(Stamp(decisions.get(row.id, 0)))
    lines = (filled(blind, row) for row in rows)
    if is_workbook(path):
        with workbook(path, label_set(subjects)) as book:
            book.sheet("To mark", list(blind), layout.entry, checked=True).extend(lines)
    else:
        _write_plain(path, list(blind), lines)


def _write_plain(path: Path, header: Sequence[str], rows: Iterable[list[Cell]]) -> None:
    checked = ([*cells, checksum(header, cells, typed=False)] for cells in rows)
    write_table(path, [*header, CHECKSUM], checked)


def _write_workbook(path: Path, results: Results) -> None:
    layout = layout_for(results.subjects)
    columns, beside = layout.results(results), layout.review(results)
    entry = f"human_{layout.entry}"
    with scratch_database() as scratch, workbook(path, label_set(results.subjects)) as book:
        doubtful, totals = ReviewOrder(scratch), Totals(scratch)
        review = book.sheet(REVIEW, list(beside), entry, checked=True)
        everything = book.sheet(layout.title, list(columns), entry, checked=True)
        for outcome in results:
            everything.append(filled(columns, outcome))
            if outcome.status == "review":
                doubtful.add(outcome, filled(beside, outcome))
            if outcome.row.student_id or outcome.row.attempt:
                totals.add(outcome)
        review.extend(doubtful.rows())
        if not review.rows:
            everything.open_first()
        if not totals.is_empty:
            header, rows = totals.table(questions_in(results.subjects), results.columns)
            book.sheet("Totals", header, checked=True).extend(rows)
