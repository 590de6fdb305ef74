"""Hand an uploaded file to the readers, which take a path. No request chooses where it lies."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from starlette.datastructures import UploadFile

from fewmark import files
from fewmark.files import TextFile
from fewmark_shared.errors import InputError

_LONGEST_NAME = 60
"""In characters, of which a file system takes at least this many."""


def name_of(upload: UploadFile) -> str:
    name = re.sub(r"[^\w .()（）-]", "_", re.split(r"[/\\]", upload.filename or "")[-1])
    files.check_readable_format(Path(name))
    return name[-_LONGEST_NAME:]


@contextmanager
def saved(upload: UploadFile, encoding: str = "") -> Iterator[TextFile]:
    with on_disk(name_of(upload), upload.file, encoding) as path:
        yield path


@contextmanager
def saved_as_known(upload: UploadFile, encoding: str) -> Iterator[TextFile]:
    """For a file that is stored at once, with no preview in which a wrong guess would show."""
    with saved(upload, encoding) as file:
        if guess := file.guess:
            reads = f"in {guess.encoding}, line {guess.line} reads {guess.text!r}"
            cause = f"name the file's encoding: {reads}"
            raise InputError(cause, code="guessed_encoding", **asdict(guess))
        yield file


@contextmanager
def on_disk(name: str, content: BinaryIO, encoding: str = "") -> Iterator[TextFile]:
    """An error that is raised meanwhile names the file as its sender knows it."""
    with TemporaryDirectory(prefix="fewmark-") as folder:
        path = Path(folder, name)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        try:
            yield TextFile(path, encoding or None)
        except InputError as error:
            cause = str(error).replace(f"{folder}/", "")
            raise InputError(cause, error.remedy, **error.details) from None
