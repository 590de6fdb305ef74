"""Make a refit cost only what it changes, and let those that no one looked at be deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column(
        "jobs", sa.Column("interim", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.create_index(op.f("ix_jobs_parent_id"), "jobs", ["parent_id"])
    op.add_column("parts", sa.Column("samples_from", sa.BigInteger()))
    op.add_column("parts", sa.Column("agreement", sa.JSON()))
    op.add_column("results", sa.Column("rank", sa.Integer()))
    op.create_index(
        op.f("ix_decisions_exam_id_subject_id"), "decisions", ["exam_id", "subject", "id"]
    )
