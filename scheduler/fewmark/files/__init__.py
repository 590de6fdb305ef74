"""Read and write users' files: CSV, TSV, xlsx and JSON Lines. See docs/reference/files.md."""

from fewmark.files.answers import read_answers, read_rows
from fewmark.files.encodings import Guess, TextFile, together
from fewmark.files.formats import Source, check_format, check_readable_format, check_room, name_of
from fewmark.files.marks import SubjectIds, read_marks, shown_marks
from fewmark.files.platforms.gradebook import write_gradebook
from fewmark.files.read.sheets import Sheet, read_texts
from fewmark.files.read.subjects import read_knowledge, read_labels, read_questions
from fewmark.files.template import write_questions_template
from fewmark.files.write.marking import write_for_marking, write_results

__all__ = [
    "Guess",
    "Sheet",
    "Source",
    "SubjectIds",
    "TextFile",
    "check_format",
    "check_readable_format",
    "check_room",
    "name_of",
    "read_answers",
    "read_knowledge",
    "read_labels",
    "read_marks",
    "read_questions",
    "read_rows",
    "read_texts",
    "shown_marks",
    "together",
    "write_for_marking",
    "write_gradebook",
    "write_questions_template",
    "write_results",
]
