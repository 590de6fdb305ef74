"""Sort and group rows on disk, so that writing a large file takes no more memory than a small."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """With no name, SQLite's file is its owner's alone, and is deleted when it is closed."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield database
    except sqlite3.OperationalError as error:  # Such as a full disk.
        raise OSError(str(error)) from error
