"""Finding model versions by name, and giving a new one its number."""

import re
from collections.abc import Sequence

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from fewmark_shared.agreement import measure
from fewmark_shared.errors import InputError, NotFoundError
from fewmark_shared.methods import ModelKind
from fewmark_shared.options import Options, Pretrained
from fewmark_shared.tables import Alias, Part, Version, VersionSample

_NAME = r"\w[\w.-]{0,99}"
_REFERENCE = re.compile(rf"(?P<name>{_NAME})(?::(?P<number>[0-9]{{1,9}})|@(?P<alias>{_NAME}))?")


def check_name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise InputError(f"{name!r} cannot be a name: use up to 100 letters, digits, _ . and -")
    return name


def usable() -> Select[Version]:
    return select(Version).where(Version.number.is_not(None), Version.deleted_at.is_(None))


def find(session: Session, reference: str, kind: ModelKind | None = None) -> Version:
    """`name` is the newest version of that name; `name:3` and `name@alias` pick one."""
    if not (parts := _REFERENCE.fullmatch(reference)):
        raise InputError(f"{reference!r} names no model: write name, name:3 or name@alias")
    found = usable().where(Version.name == parts["name"])
    if parts["number"]:
        found = found.where(Version.number == int(parts["number"]))
    elif parts["alias"]:
        in_force = promotions(parts["name"], parts["alias"]).with_only_columns(Alias.version_id)
        found = found.where(Version.id == in_force.limit(1).scalar_subquery())
    if not (version := session.scalar(found.order_by(Version.number.desc()).limit(1))):
        raise NotFoundError(f"there is no model {reference}", "list_models")
    if kind not in (None, version.kind):
        raise InputError(f"{version.label} is a model for {version.kind}, not for {kind}")
    return version


def promotions(name: str, alias: str) -> Select[Alias]:
    """An alias's history, the one in force first."""
    return select(Alias).where(Alias.name == name, Alias.alias == alias).order_by(Alias.id.desc())


def parts(session: Session, version_id: int, among: Sequence[str] | None = None) -> dict[str, Part]:
    found = select(Part).where(Part.version_id == version_id).order_by(Part.subject_id)
    if among is not None:
        found = found.where(Part.subject_id.in_(among))
    return {part.subject_id: part for part in session.scalars(found)}


def samples(session: Session, version_id: int) -> Sequence[VersionSample]:
    found = select(VersionSample).where(VersionSample.version_id == version_id)
    return session.scalars(found.order_by(VersionSample.id)).all()


def seal(session: Session, version: Version) -> None:
    """Make a version whose parts are all stored visible, under the next number of its name."""
    session.execute(select(func.pg_advisory_xact_lock(func.hashtext(version.name))))
    last = session.scalar(select(func.max(Version.number)).where(Version.name == version.name))
    stored = parts(session, version.id)
    version.pretrained = tuple(sorted({p for s in stored.values() for p in s.pretrained}, key=repr))
    version.agreement = measure(
        (stored[sample.row.subject_id].subject, sample.row.human, sample.held_out)
        for sample in samples(session, version.id)
        if sample.row.human and sample.held_out
    )
    version.number = (last or 0) + 1


def blobs_named(options: Options, pretrained: Sequence[Pretrained] = ()) -> list[str]:
    """The uploads that these settings and models point to."""
    models = [model for model in (options.encoder, options.lm, *pretrained) if model]
    names = [name for model in models for _, name in model.files]
    return [*names, options.knowledge] if options.knowledge else names
