"""Show a worker's download."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("processes", sa.Column("download", sa.Text()))
