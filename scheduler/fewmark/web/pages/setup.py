"""Setting an exam up, and changing its key and settings later."""

from collections.abc import Callable
from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from fewmark.exams import info
from fewmark.judges import registry
from fewmark.reports import keys
from fewmark.web.api.drafts import show_draft
from fewmark.web.api.exams import show_key
from fewmark.web.context import Creator, Db, LedExam
from fewmark.web.rendering import page
from fewmark.web.wording import Wording
from fewmark_shared.key_descriptions import KeyDescription

router = APIRouter()


@router.get("/new")
def new_exam(request: Request, _: Creator) -> Response:
    return page(request, "new.html")


@router.get("/drafts/{draft}")
def draft_page(draft: int, request: Request, session: Db, user: Creator) -> Response:
    shown = show_draft(draft, session, user)
    name = "".join(c if c.isalnum() else " " for c in PurePath(shown.file_name).stem)
    values = {"draft": shown, "name": "-".join(name.split()), "lines": _lines_for(request)}
    return page(request, "draft.html", judges=registry.everyone(session), **values)


@router.get("/exams/{exam}/key")
def key_page(request: Request, session: Db, exam: LedExam) -> Response:
    values = {"key": show_key(session, exam), "lines": _lines_for(request)}
    judges = registry.everyone(session)
    kind = info.subjects(session, exam.id)[0].kind
    return page(request, "key.html", exam=exam, tab="key", kind=kind, judges=judges, **values)


@router.get("/exams/{exam}/settings")
def settings_page(request: Request, exam: LedExam) -> Response:
    return page(request, "settings.html", exam=exam, tab="settings")


def _lines_for(request: Request) -> Callable[[KeyDescription], list[str]]:
    """What `fewmark check` says of a key under its heading, in the reader's language."""
    language = Wording.of(request).language
    return lambda key: list(keys.lines(replace(key, language=language)))[1:]
