"""Add, find and describe judges."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from fewmark_shared.errors import InputError, NotFoundError
from fewmark_shared.judging.settings import JudgeSettings
from fewmark_shared.options import Pretrained
from fewmark_shared.store.versions import check_name
from fewmark_shared.tables import Judge

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class JudgeInfo(Struct, frozen=True):
    """With no `url`, the model runs on fewmark's own workers."""

    name: str
    model: str
    url: str | None
    created_at: datetime

    @classmethod
    def of(cls, judge: Judge) -> "JudgeInfo":
        return cls(judge.name, judge.settings.model, judge.settings.url, judge.created_at)

    @property
    def is_remote(self) -> bool:
        return bool(self.url) and urlsplit(self.url or "").hostname not in _LOOPBACK

    @property
    def destination(self) -> str:
        if not self.url:
            return "fewmark's own workers"
        address = urlsplit(self.url)
        if not self.is_remote:
            return f"{address.netloc}, on the worker's own machine"
        return address.netloc + (", unencrypted" if address.scheme == "http" else "")


def add(session: Session, name: str, given: Mapping[str, Any]) -> Judge:
    """`given` has fields of `JudgeSettings`."""
    model = given["model"]
    if given.get("url") is not None:
        given = {**given, "url": _checked_url(given["url"])}
    elif model.startswith(("/", ".", "~")):
        raise InputError("a judge on fewmark's own workers is a model on Hugging Face, by name")
    elif unused := given.keys() & {"concurrency", "timeout", "extra"}:
        raise InputError(f"the setting {min(unused)} is for a judge that has a URL")
    else:
        given = {**given, "own": Pretrained(model)}
    try:
        settings = msgspec.convert(given, JudgeSettings)
    except msgspec.ValidationError as error:
        raise InputError(f"a setting is out of range: {error}".replace("$.", "")) from None
    new = insert(Judge).values(name=check_name(name), settings=settings).on_conflict_do_nothing()
    judge: Judge | None = session.scalar(new.returning(Judge))
    if judge:
        return judge
    raise InputError(f"there is already a judge called {name}", "judge_exists", judge=name)


def find(session: Session, name: str) -> Judge:
    if judge := session.get(Judge, name):
        return judge
    raise NotFoundError(f"there is no judge {name}", "list_judges")


def everyone(session: Session) -> Sequence[JudgeInfo]:
    return [JudgeInfo.of(judge) for judge in session.scalars(select(Judge).order_by(Judge.name))]


def _checked_url(url: str) -> str:
    """No message quotes it, since it may hold a secret."""
    try:
        address = urlsplit(url)
        is_whole = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise InputError("a judge's URL is one like https://HOST/v1 or http://localhost:11434/v1")
    if "@" in address.netloc or address.query or address.fragment:
        raise InputError("a judge's URL is stored and shown, so it can hold no login or query")
    return url.rstrip("/").removesuffix("/chat/completions")
