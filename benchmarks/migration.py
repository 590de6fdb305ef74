"""How long the first release's database takes to migrate: a million rows, every one marked."""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from fewmark_shared.store.database import Database
from tests.support import first_schema, servers

ROWS = 1_000_000


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        servers.running(Path(folder)) as own,
        closing(Database(own.new_urls()[0])) as database,
    ):
        with database.transaction() as session:
            first_schema.fill(session, ROWS, ROWS)
        start = time.monotonic()
        database.migrate()
        print(f"{ROWS:,} marked rows migrated in {time.monotonic() - start:.1f} s")


if __name__ == "__main__":
    main()
