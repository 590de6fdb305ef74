"""What there is to know about a model version."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select, tuple_
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session

from fewmark_shared.agreement import Agreement
from fewmark_shared.methods import ModelKind
from fewmark_shared.options import Options, Pretrained
from fewmark_shared.records import Result, Text
from fewmark_shared.store import versions
from fewmark_shared.tables import Alias, Blob, Holding, Part, Version, VersionSample

HeldOutResults = Mapping[tuple[str, Text], Result | None]
"""What a version or its ancestors learnt from, by subject id and text, with any held-out result."""


class VersionInfo(Struct, frozen=True, kw_only=True):
    """`agreement` is cross-validated: on samples, each judged by a model that had not seen it."""

    version: str
    aliases: tuple[str, ...]
    kind: ModelKind
    agreement: Agreement | None
    subjects: int
    samples: int
    unmarked: int
    """The distinct unjudged texts that it also learnt from."""
    data: str
    data_digest: str
    parent: str | None
    options: Options
    pretrained: tuple[Pretrained, ...]
    libraries: dict[str, str]
    size: int
    created_at: datetime


def newest(
    session: Session, limit: int | None, *only: ColumnElement[bool], offset: int = 0
) -> list[VersionInfo]:
    found = versions.usable().where(*only).order_by(Version.id.desc()).limit(limit).offset(offset)
    return [describe(session, version) for version in session.scalars(found).all()]


def is_last_of_name() -> ColumnElement[bool]:
    last = versions.usable().with_only_columns(Version.name, func.max(Version.number))
    return tuple_(Version.name, Version.number).in_(last.group_by(Version.name).correlate(None))


def describe(session: Session, version: Version) -> VersionInfo:
    subjects, unmarked = session.execute(
        select(func.count(), func.sum(Part.batch)).where(Part.version_id == version.id)
    ).one()
    samples = select(func.count()).select_from(VersionSample).where(versions.learnt_by(version.id))
    size = select(func.sum(Blob.size)).join(Holding).where(Holding.version_id == version.id)
    return VersionInfo(
        version=version.label,
        aliases=aliases(session, version),
        kind=version.kind,
        agreement=version.agreement,
        subjects=subjects,
        samples=session.scalars(samples).one(),
        unmarked=unmarked or 0,
        data=version.data_name,
        data_digest=version.data_digest,
        parent=version.parent or None,
        options=version.options,
        pretrained=version.pretrained,
        libraries=version.libraries,
        size=int(session.scalar(size) or 0),
        created_at=version.created_at,
    )


def aliases(session: Session, version: Version) -> tuple[str, ...]:
    in_force = select(Alias).where(Alias.name == version.name).ext(distinct_on(Alias.alias))
    found = session.scalars(in_force.order_by(Alias.alias, Alias.id.desc()))
    return tuple(each.alias for each in found if each.version_id == version.id)


def learnt_texts(session: Session, version: Version) -> HeldOutResults:
    results: dict[tuple[str, Text], Result | None] = {}
    ancestor: Version | None = version
    while ancestor:
        for sample in versions.samples(session, ancestor.id):
            key = sample.row.subject_id, sample.row.text
            if ancestor is version:
                results.setdefault(key, sample.held_out)
            elif key not in results or version.method.fine_tunes:
                # The default methods refit from samples; tuned weights cannot hold one out again.
                results[key] = None
        ancestor = session.get(Version, ancestor.base_id) if ancestor.base_id else None
    return results
