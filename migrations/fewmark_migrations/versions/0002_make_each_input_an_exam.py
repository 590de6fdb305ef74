"""Make each input the first revision of an exam, which takes over its rows and decisions.

An exam gets its input's id, so the rows, which may be millions, need only a column renamed.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_EXAMS = """
    INSERT INTO exams (id, name, threshold, scaled_thresholds, double_marking, created_at)
    SELECT input_id, 'job-' || min(id), 0, '{}', 0, min(created_at) FROM jobs GROUP BY input_id
"""
# The latest decision for a row stood, so each one after the first was a change to the last.
_DECISIONS = """
    INSERT INTO decisions (id, exam_id, input_id, position, subject, source, created_at,
                           number, act, marker, given, counting, human)
    SELECT id, input_id, input_id, position, subject, source, created_at,
           number, CASE number WHEN 1 THEN 'mark' ELSE 'change' END,
           coalesce(human ->> 'marker', ''), human, json_build_array(number), human
    FROM (
        SELECT *, row_number() OVER (PARTITION BY input_id, position ORDER BY id) AS number
        FROM earlier_decisions
    ) AS numbered
"""


def upgrade() -> None:
    op.create_table(
        "exams",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("threshold", sa.Double(), nullable=False),
        sa.Column("scaled_thresholds", sa.JSON(), nullable=False),
        sa.Column("double_marking", sa.Double(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exams")),
        sa.UniqueConstraint("name", name=op.f("uq_exams_name")),
    )
    op.execute(_EXAMS)
    op.execute("SELECT setval('exams_id_seq', max(id)) FROM exams")
    _give_to_exam("inputs", "id")
    _give_to_exam("jobs", "input_id")
    op.alter_column("rows", "input_id", new_column_name="exam_id")
    op.add_column("inputs", sa.Column("last_decision", sa.BigInteger()))
    op.add_column("parts", sa.Column("kept_from", sa.BigInteger()))
    _rebuild_decisions()


def _give_to_exam(table: str, input_id: str) -> None:
    op.add_column(table, sa.Column("exam_id", sa.BigInteger()))
    op.execute(f"UPDATE {table} SET exam_id = {input_id}")
    op.alter_column(table, "exam_id", nullable=False)
    op.create_foreign_key(
        op.f(f"fk_{table}_exam_id"), table, "exams", ["exam_id"], ["id"], ondelete="CASCADE"
    )
    op.create_index(op.f(f"ix_{table}_exam_id"), table, ["exam_id"])


def _rebuild_decisions() -> None:
    """Loading a new table and then indexing it is quicker than updating every row."""
    op.execute("CREATE TEMPORARY TABLE earlier_decisions ON COMMIT DROP AS TABLE decisions")
    op.drop_table("decisions")
    op.create_table(
        "decisions",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("exam_id", sa.BigInteger(), nullable=False),
        sa.Column("input_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False
        ),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("act", sa.Text(), nullable=False),
        sa.Column("marker", sa.Text(), nullable=False),
        sa.Column("given", sa.JSON()),
        sa.Column("shown", sa.JSON()),
        sa.Column("counting", sa.JSON(), nullable=False),
        sa.Column("human", sa.JSON()),
        sa.Column("awaits", sa.Text()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_decisions")),
    )
    op.execute(_DECISIONS)
    op.execute("SELECT setval('decisions_id_seq', max(id)) FROM decisions")
    op.create_index(
        op.f("ix_decisions_exam_id_position_id"), "decisions", ["exam_id", "position", "id"]
    )
