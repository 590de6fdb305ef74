"""A database as the first release left it, with one finished job of any size."""

from sqlalchemy import text
from sqlalchemy.orm import Session

from fewmark_shared.store.database import upgrade

_QUESTION = """{"type":"Question","id":"q","text":"",
    "points":[{"name":"","references":["42"],"max_score":2.0,"step":null,"tolerance":null}]}"""
_STATEMENTS = (
    "INSERT INTO inputs VALUES (7, 'answers.csv', '', '[]', :rows, '')",
    """INSERT INTO subjects (input_id, position, subject, language, first_item, items, rows, size)
       VALUES (7, 0, CAST(:question AS json), 'en', 0, 1, :rows, 2)""",
    """INSERT INTO rows (input_id, position, id, subject, key, size, row)
       SELECT 7, n, 'a' || n, 0, 'key', 2, json_build_object(
           'id', 'a' || n, 'subject_id', 'q', 'text', json_build_object('text', '42'))
       FROM generate_series(0, :rows - 1) AS n""",
    """INSERT INTO items (input_id, number, subject, key, size, position, rows)
       VALUES (7, 0, 0, 'key', 2, 0, :rows)""",
    """INSERT INTO versions (id, name, number, kind, options, parent, data_name, data_digest,
                             pretrained, libraries)
       VALUES (1, 'job-3', 1, 'grading', '{}', '', '', '', '[]', '{}')""",
    """INSERT INTO results (version_id, key, review, result) VALUES (1, 'key', false,
       json_build_object('type', 'Mark', 'score', 2, 'confidence', 1, 'review', false,
                         'evidence', json_build_array()))""",
    """INSERT INTO jobs (id, kind, state, stage, input_id, version_id, last_decision, priority,
                         fingerprint)
       VALUES (3, 'grade', 'done', 0, 7, 1, 0, 0, '')""",
    # Each marked row has Ann's 0, and the first of them then Bo's 1.
    """INSERT INTO decisions (input_id, position, subject, human, source)
       SELECT 7, n % :marked, 0, json_build_object('type', 'HumanMark', 'score', n / :marked,
           'marker', CASE WHEN n < :marked THEN 'Ann' ELSE 'Bo' END), 'marks.csv'
       FROM generate_series(0, CAST(:marked AS integer)) AS n""",
)


def fill(session: Session, rows: int, marked: int) -> None:
    """The database must be empty."""
    upgrade(session, "0001")
    for statement in _STATEMENTS:
        session.execute(text(statement), {"rows": rows, "marked": marked, "question": _QUESTION})
