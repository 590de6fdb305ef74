"""What writing and reading cost as the rows grow, counted and not timed."""

import tracemalloc

from openpyxl.worksheet._reader import WorkSheetParser

from fewmark.files import read_answers, write_results
from fewmark.files.write.plain import write_table
from fewmark.results import Results, RowOutcome
from fewmark_shared.records import Mark, Row, Text


def test_a_workbook_takes_no_more_memory_for_more_rows(tmp_path, questions):
    def peak(count):
        def outcomes():
            for i in range(count):
                row = Row("a", "Q1", Text(f"line {i % 9}\n" * 9), None, f"s{i % 9}", "1")
                yield RowOutcome(row, Mark(0, 0.5, True, ()), "en")

        results = Results(1, "exam:1", {"Q1": questions[0]}, (), outcomes)
        tracemalloc.start()
        try:
            write_results(tmp_path / "marks.xlsx", results)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)  # What is imported and compiled on first use.
    assert peak(1100) - peak(300) < 800 * 200


def test_a_workbook_that_takes_several_passes_is_parsed_once(tmp_path, questions, monkeypatch):
    rows = 1000
    path, parsed, parse = tmp_path / "class.xlsx", [], WorkSheetParser.parse_row
    write_table(path, ["学号", "班级", "Q1"], ([str(i), "A", i / 4] for i in range(rows)))
    monkeypatch.setattr(WorkSheetParser, "parse_row", lambda *a: parsed.append(1) or parse(*a))
    found = [(row.student_id, row.text.text) for row in read_answers(path, questions[:1]).rows]
    assert found == [(str(i), f"{i / 4:g}") for i in range(rows)]
    assert len(parsed) < 1.5 * rows
