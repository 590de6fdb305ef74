"""Add judges, each job's use of one, and the requests and replies between them."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "judges",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_judges")),
    )
    op.create_table(
        "judge_uses",
        sa.Column("job_id", sa.BigInteger(), nullable=False),
        sa.Column("judge", sa.Text(), nullable=False),
        sa.Column("limit", sa.Integer()),
        sa.Column("requests", sa.Integer(), nullable=False),
        sa.Column("unanswered", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text()),
        sa.Column("rests_until", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("job_id", name=op.f("pk_judge_uses")),
        _part_of("judge_uses", "job"),
    )
    op.create_table(
        "judge_requests",
        sa.Column("job_id", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("prompt", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("job_id", "digest", name=op.f("pk_judge_requests")),
        _part_of("judge_requests", "job"),
    )
    op.create_table(
        "judge_replies",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("exam_id", sa.BigInteger(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("digest", "exam_id", name=op.f("pk_judge_replies")),
        _part_of("judge_replies", "exam"),
    )
    op.create_index(op.f("ix_judge_replies_exam_id"), "judge_replies", ["exam_id"])


def _part_of(table: str, owner: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{owner}_id")
    return sa.ForeignKeyConstraint([f"{owner}_id"], [f"{owner}s.id"], name=name, ondelete="CASCADE")
