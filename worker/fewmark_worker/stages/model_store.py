"""Fetch what a version is made of from Postgres, and keep it warm."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from sqlalchemy.orm import Session

from fewmark_shared import knowledge
from fewmark_shared.errors import ModelError
from fewmark_shared.judging import Prompt
from fewmark_shared.options import JudgeId, Pretrained
from fewmark_shared.settings import Settings
from fewmark_shared.store import blobs, replies
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Part, Version
from fewmark_worker.artifacts import Artifact
from fewmark_worker.method import Context, Method, Model
from fewmark_worker.runtime.models import Models, Waiting

_SHARE_FOR_ENCODINGS = 1 / 8
"""On top of the budget for models. By default, some 140,000 texts of the default encoders'."""


def method_of(version: Version) -> Method[Any, Any, Any]:
    """Imported on demand: each method's libraries take seconds that the others need not pay."""
    return cast(Method[Any, Any, Any], import_module(f"fewmark_worker.{version.method.package}"))


class ModelStore:
    """`waiting` is entered around each download, which may rightly take a long time."""

    def __init__(self, database: Database, settings: Settings, waiting: Waiting) -> None:
        self.database, self.settings = database, settings
        budget = settings.warm_megabytes * 2**20
        self.models = Models(budget, self._unpack, waiting, int(budget * _SHARE_FOR_ENCODINGS))
        self._uploads = settings.home / "uploads"
        self._peers: dict[str, Artifact] = {}

    def artifact(self, blob: str) -> Artifact:
        return Artifact.from_bytes(self._read(blob))

    def peers(self, session: Session, parts: Mapping[str, Part]) -> dict[str, Artifact]:
        """By subject id. An exam's next fit wants nearly the same ones, so these are kept."""
        self._peers = {
            blob: self._peers.get(blob) or Artifact.from_bytes(blobs.get(session, blob))
            for blob in {part.artifact for part in parts.values()}
        }
        return {name: self._peers[part.artifact] for name, part in parts.items()}

    def context(self, version: Version) -> Context:
        def pairs() -> Iterator[tuple[str, str]]:
            return knowledge.unpack(self._read(version.options.knowledge or ""))

        known = pairs if version.options.knowledge else None
        models = self.models.without_int8() if version.options.full else self.models
        stored = partial(self._replies, judge) if (judge := version.options.judge) else None
        return Context(version.options, models, knowledge=known, replies=stored)

    def model(self, version: Version, part: Part) -> Model[Any, Any]:
        def load() -> tuple[Model[Any, Any], int]:
            artifact = self.artifact(part.artifact)
            size = len(artifact.meta) + sum(array.nbytes for array in artifact.arrays.values())
            return method_of(version).load(artifact, self.context(version)), size

        key = (part.artifact, version.options)
        return self.models.warm.get(key, load, lambda loaded: loaded[1])[0]

    def _replies(self, judge: JudgeId, prompts: Sequence[Prompt]) -> list[str | None]:
        with self.database.transaction() as session:
            return replies.find(session, judge, prompts)

    def _read(self, blob: str) -> bytes:
        with self.database.transaction() as session:
            return blobs.get(session, blob)

    def _unpack(self, pretrained: Pretrained) -> Path:
        """transformers reads from a folder, so an uploaded model is written to this machine's."""
        folder = self._uploads / hashlib.sha256(repr(pretrained.files).encode()).hexdigest()
        if any(
            Path(name).is_absolute() or ".." in Path(name).parts for name, _ in pretrained.files
        ):
            raise ModelError(f"the model {pretrained.name} names a file outside itself")
        if folder.exists():
            if all(_holds(folder / name, blob) for name, blob in pretrained.files):
                return folder
            shutil.rmtree(folder, ignore_errors=True)
        self._uploads.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._uploads) as scratch:
            staged = Path(scratch, "model")
            for name, blob in pretrained.files:
                path = staged / name
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file, self.database.transaction() as session:
                    file.writelines(blobs.chunks(session, blob))
            with suppress(OSError):  # Another worker on this machine got there first.
                staged.rename(folder)
        return folder


def _holds(path: Path, blob: str) -> bool:
    """A copy on a worker's disk may have been damaged since it was written."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == blob
    return False
