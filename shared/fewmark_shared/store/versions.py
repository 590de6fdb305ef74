"""Finding model versions by name, and giving a new one its number."""

import re
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, func, select, tuple_
from sqlalchemy.orm import Session

from fewmark_shared.agreement import combined, measure
from fewmark_shared.errors import InputError, NotFoundError
from fewmark_shared.methods import ModelKind
from fewmark_shared.options import Options, Pretrained
from fewmark_shared.tables import Alias, Part, Version, VersionSample

_NAME = r"\w[\w.-]{0,99}"
_REFERENCE = re.compile(rf"(?P<name>{_NAME})(?::(?P<number>[0-9]{{1,9}})|@(?P<alias>{_NAME}))?")

RESULTS_UNDER = func.coalesce(Part.kept_from, Part.version_id)
SAMPLES_UNDER = func.coalesce(Part.samples_from, Part.version_id)
SAMPLE_SUBJECT = func.json_extract_path_text(VersionSample.row, "subject_id")
SAMPLE_OF = tuple_(VersionSample.version_id, SAMPLE_SUBJECT)
"""To match with a part's `SAMPLES_UNDER` and its subject's id."""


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


def learnt_by(version_id: int, *only: ColumnElement[bool]) -> ColumnElement[bool]:
    """Whether a `VersionSample` belongs to this version, or to `only` some of its parts."""
    own = select(SAMPLES_UNDER, Part.subject_id).where(Part.version_id == version_id, *only)
    holders = func.array(own.with_only_columns(SAMPLES_UNDER).distinct().scalar_subquery())
    # The first condition follows from the second, and lets the planner use the samples' key.
    return (VersionSample.version_id == func.any(holders)) & SAMPLE_OF.in_(own)


def samples(
    session: Session, version_id: int, *only: ColumnElement[bool]
) -> Sequence[VersionSample]:
    found = select(VersionSample).where(learnt_by(version_id, *only))
    return session.scalars(found.order_by(VersionSample.id)).all()


def seal(session: Session, version: Version) -> None:
    """Make a version whose parts are all stored visible, under the next number of its name."""
    session.execute(select(func.pg_advisory_xact_lock(func.hashtext(version.name))))
    last = session.scalar(select(func.max(Version.number)).where(Version.name == version.name))
    stored, judged = parts(session, version.id), defaultdict(list)
    for sample in samples(session, version.id, Part.agreement.is_(None)):
        if sample.row.human and sample.held_out:
            judged[stored[sample.row.subject_id]].append((sample.row.human, sample.held_out))
    for part, pairs in judged.items():
        part.agreement = measure((part.subject, *pair) for pair in pairs)
    version.agreement = combined([part.agreement for part in stored.values() if part.agreement])
    version.pretrained = tuple(sorted({p for s in stored.values() for p in s.pretrained}, key=repr))
    version.number = (last or 0) + 1


def blobs_named(options: Options, pretrained: Sequence[Pretrained] = ()) -> list[str]:
    """The uploads that these settings and models point to."""
    models = [model for model in (options.encoder, options.lm, *pretrained) if model]
    names = [name for model in models for _, name in model.files]
    return [*names, options.knowledge] if options.knowledge else names
