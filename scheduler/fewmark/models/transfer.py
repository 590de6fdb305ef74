"""Move a version between databases as one zip file: a manifest, and each blob under its hash."""

from datetime import datetime
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile, ZipFile

import msgspec
from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark import archives
from fewmark.archives import PathLike
from fewmark_shared import methods
from fewmark_shared.errors import InputError
from fewmark_shared.options import Options, Pretrained
from fewmark_shared.records import Result, Row, Subject
from fewmark_shared.store import blobs, versions
from fewmark_shared.tables import Holding, Part, Version, VersionSample


class _ExportedVersion(Struct):
    name: str
    kind: methods.ModelKind
    options: Options
    parent: str
    data_name: str
    data_digest: str
    libraries: dict[str, str]
    created_at: datetime


class _ExportedPart(Struct):
    subject_id: str
    subject: Subject
    artifact: str
    pretrained: tuple[Pretrained, ...]
    batch: int


class _ExportedSample(Struct):
    id: str
    row: Row
    held_out: Result | None


class _ModelManifest(Struct):
    format: Literal["fewmark model 1"]
    version: _ExportedVersion
    parts: list[_ExportedPart]
    samples: list[_ExportedSample]


def export(session: Session, version: Version, path: Path) -> None:
    described = {
        "format": "fewmark model 1",
        "version": version,
        "parts": list(versions.parts(session, version.id).values()),
        "samples": versions.samples(session, version.id),
    }
    manifest = msgspec.convert(described, _ModelManifest, from_attributes=True)
    with ZipFile(path, "w") as archive:
        archive.writestr(archives.MANIFEST, msgspec.json.encode(manifest))
        for name in session.scalars(select(Holding.blob).where(Holding.version_id == version.id)):
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(blobs.chunks(session, name))


def import_(session: Session, path: PathLike, name: str | None, trust_remote_code: bool) -> Version:
    with archives.opened(path, "a model exported by this or an earlier fewmark") as archive:
        manifest = msgspec.json.decode(archive.read(archives.MANIFEST), type=_ModelManifest)
        options = manifest.version.options
        methods.find(manifest.version.kind, options.method)  # Refuses an unknown one.
        used = [model for part in manifest.parts for model in part.pretrained]
        runs_code = any(m and m.trust_remote_code for m in (options.encoder, options.lm, *used))
        if runs_code and not trust_remote_code:
            raise InputError(
                f"{path} runs its model's own code, which you have not allowed", "trust_code"
            )
        needed = {*(part.artifact for part in manifest.parts), *versions.blobs_named(options, used)}
        for blob in sorted(needed):
            with archive.open(blob) as file:
                if blobs.put(session, file) != blob:
                    raise BadZipFile(f"the weights {blob[:12]} do not match their hash")
    version = Version(**msgspec.structs.asdict(manifest.version))
    version.name = versions.check_name(name or version.name)
    session.add(version)
    session.flush()
    for table, records in ((Part, manifest.parts), (VersionSample, manifest.samples)):
        session.add_all(table(version_id=version.id, **msgspec.structs.asdict(r)) for r in records)
    blobs.hold(session, version.id, needed)
    versions.seal(session, version)
    return version
