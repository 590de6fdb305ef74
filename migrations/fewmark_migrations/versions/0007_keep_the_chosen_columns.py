"""Keep the columns that were chosen for an exam in the app, for the files that come later."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("exams", sa.Column("columns", sa.JSON()))
