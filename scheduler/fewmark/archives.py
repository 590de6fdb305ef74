"""The zip files that versions are exported in and databases are backed up in."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec

from fewmark_shared.errors import InputError

PathLike = str | os.PathLike[str]
MANIFEST = "manifest.json"


@contextmanager
def opened(path: PathLike, what: str) -> Iterator[ZipFile]:
    """`what` the file should be, for the error that any fault in it becomes."""
    try:
        with ZipFile(Path(path).expanduser()) as archive:
            yield archive
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (BadZipFile, EOFError, KeyError, zlib.error, msgspec.MsgspecError) as error:
        raise InputError(f"{path} is not {what}, or is damaged: {error}") from error
