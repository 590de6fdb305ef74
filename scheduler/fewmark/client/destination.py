"""Write a file whole or not at all, and never over anyone's marking."""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.dialects.postgresql import insert

from fewmark import files
from fewmark.archives import PathLike
from fewmark.connection import Connection
from fewmark_shared.errors import InputError
from fewmark_shared.tables import Output


class Destination:
    """Made before a job is queued, so that a file which cannot be written is refused at once."""

    def __init__(
        self,
        connection: Connection,
        path: PathLike,
        force: bool,
        inputs: Sequence[object] = (),
        *,
        archive: bool = False,
    ) -> None:
        """An `archive` is a backup or an export, which replaces no earlier one unless forced."""
        self.path = Path(path).expanduser()
        self._connection, self._force, self._archive = connection, force, archive
        self._inputs = [Path(i).expanduser() for i in inputs if isinstance(i, str | os.PathLike)]
        with self._errors():
            self._check()

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """A path to write to, whose file takes the destination's place if all goes well."""
        target = self.path.resolve()
        with self._errors(), tempfile.TemporaryDirectory(".fewmark", ".", target.parent) as folder:
            draft = Path(folder, self.path.name)
            draft.touch(0o600)  # It holds students' work, so only its owner may read it.
            yield draft
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            with self._connection.transaction() as session:
                session.execute(insert(Output).values(hash=_hash(draft)).on_conflict_do_nothing())
            self._check()
            draft.replace(target)

    def human_marks(self, *, of_texts: bool) -> list[tuple[str, str, str]]:
        """Those in the result file that is to be replaced, as `files.shown_marks` gives them."""
        if self._force or not self.path.exists():
            return []
        try:
            return list(files.shown_marks(self.path, of_texts=of_texts))
        except InputError:
            return []  # fewmark wrote it, so it is a file with no rows.

    def _check(self) -> None:
        folder = self.path.resolve().parent
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"cannot write {self.path}: it is a folder or a device")
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"cannot write {self.path}: its folder is missing or read-only")
        if self._force or not self.path.exists() or not self.path.stat().st_size:
            return
        advice = "choose another name, or force it"
        if any(source.exists() and source.samefile(self.path) for source in self._inputs):
            raise InputError(f"{self.path} is an input of this command: {advice}", "force")
        if self._archive:
            raise InputError(f"{self.path} exists, and may be the only copy: {advice}", "force")
        with self._connection.transaction() as session:
            if not session.get(Output, _hash(self.path)):
                raise InputError(
                    f"{self.path} was edited, or not written by fewmark: {advice}", "force"
                )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror or error}") from error


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
