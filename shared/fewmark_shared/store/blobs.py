"""Large values, stored once each, in chunks, under the hash of their content."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from sqlalchemy import ARRAY, Text, delete, exists, func, literal, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from fewmark_shared.errors import ModelError
from fewmark_shared.tables import Blob, BlobChunk, Holding, Task

_CHUNK = 4 * 2**20


def put(session: Session, file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    for data in _pieces(file):
        digest.update(data)
    name = digest.hexdigest()
    new = insert(Blob).values(hash=name, size=file.tell()).on_conflict_do_nothing()
    if session.scalar(new.returning(Blob.hash)):
        for number, data in enumerate(_pieces(file)):
            session.execute(insert(BlobChunk).values(hash=name, number=number, data=data))
    return name


def chunks(session: Session, name: str) -> Iterator[bytes]:
    """The blob's bytes. They can be trusted only once the iterator has ended without an error."""
    digest = hashlib.sha256()
    stored = select(BlobChunk.data).where(BlobChunk.hash == name).order_by(BlobChunk.number)
    with session.scalars(stored.execution_options(yield_per=4)) as cursor:
        for data in cursor:
            digest.update(data)
            yield data
    if digest.hexdigest() != name:
        raise ModelError(
            f"the stored weights {name[:12]} are damaged: restore a backup, or delete the "
            "version and train or import it again"
        )


def get(session: Session, name: str) -> bytes:
    return b"".join(chunks(session, name))


def hold(session: Session, version_id: int, names: Iterable[str]) -> None:
    if listed := sorted(set(names)):
        rows = select(literal(version_id), func.unnest(literal(listed, ARRAY(Text))))
        new = insert(Holding).from_select(["version_id", "blob"], rows)
        session.execute(new.on_conflict_do_nothing())


def sweep(session: Session) -> None:
    """Delete the blobs that no version holds and no task would resume from."""
    loose = select(Blob.hash).where(
        ~exists().where(Holding.blob == Blob.hash), ~exists().where(Task.checkpoint == Blob.hash)
    )
    session.execute(delete(Blob).where(Blob.hash.in_(loose.with_for_update(skip_locked=True))))


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, _CHUNK), b"")
