"""Turn the settings that a user gives into a new version's options, storing what they name."""

import os
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy.orm import Session

from fewmark.judges import registry
from fewmark_shared import knowledge, methods
from fewmark_shared.errors import InputError
from fewmark_shared.methods import COMMON_SETTINGS, ModelKind
from fewmark_shared.options import MODEL_FILES, Options, Pretrained
from fewmark_shared.store import blobs
from fewmark_shared.tables import Version

_MODULE_FILES = ("[0-9]*_*/config.json", "[0-9]*_*/model.safetensors")
"""Of an encoder's pooling and dense layers, which lie in folders such as `2_Dense`."""


def check_known(settings: Mapping[str, Any]) -> None:
    if unknown := settings.keys() - {*COMMON_SETTINGS, *Options.__struct_fields__}:
        raise InputError(f"there is no setting called {min(unknown)}")


def options(
    session: Session, kind: ModelKind, settings: Mapping[str, Any], base: Version | None
) -> Options:
    """What is not given is the base's, except its judge, and how long and how fast to train.

    `knowledge` is given as pairs of an entity and a concept.
    """
    chosen = dict(settings)
    inherited = msgspec.structs.asdict(base.options if base else Options())
    inherited |= {"epochs": None, "learning_rate": None, "judge": None}
    _check_method(kind, chosen.get("method", inherited["method"]), chosen, base)
    trust = chosen.pop("trust_remote_code", False)
    named = chosen.keys() & {"encoder", "lm"}
    if trust and not named and not base:
        raise InputError("no model is named whose code could be trusted", "name_model")
    for name in named:
        chosen[name] = _pretrained(session, chosen[name], trust)
    if "encoder" in named:
        chosen["encoder"] = msgspec.structs.replace(chosen["encoder"], whole_pipeline=True)
    if "judge" in chosen:
        chosen["judge"] = registry.find(session, chosen["judge"]).identity
    if "knowledge" in chosen:
        packed = knowledge.pack(chosen["knowledge"])
        chosen["knowledge"] = blobs.put(session, BytesIO(packed))
    try:
        return msgspec.convert(inherited | chosen, Options)
    except msgspec.ValidationError as error:
        raise InputError(f"a setting is out of range: {error}".replace("$.", "")) from None


def _check_method(
    kind: ModelKind, method: str, chosen: dict[str, Any], base: Version | None
) -> None:
    known = methods.find(kind, method)
    if base and base.options.method != method:
        raise InputError(
            f"the method {method} cannot learn from {base.label}, "
            f"which was made by the method {base.options.method}"
        )
    if unused := chosen.keys() - {*COMMON_SETTINGS, *known.settings}:
        raise InputError(f"the setting {min(unused)} has no effect on the {method} {kind} method")


def _pretrained(session: Session, name: str | os.PathLike[str], trust: bool) -> Pretrained:
    """A folder is stored in Postgres, since workers share no disk with the user."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if isinstance(name, os.PathLike) or name.startswith(("/", ".", "~")):
            raise InputError(f"there is no model folder {name}")
        return Pretrained(name, trust_remote_code=trust)
    if not (folder / "config.json").exists() or not any(folder.glob("*.safetensors")):
        raise InputError(f"the model folder {name} needs config.json and .safetensors weights")
    patterns = [*MODEL_FILES, *_MODULE_FILES, *["*.py"] * trust]
    stored = []
    for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
        try:
            with path.open("rb") as file:
                stored.append((path.relative_to(folder).as_posix(), blobs.put(session, file)))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
    return Pretrained(folder.resolve().name, files=tuple(stored), trust_remote_code=trust)
