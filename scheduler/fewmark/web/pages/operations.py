"""Jobs, models and workers, for admins."""

from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from fewmark.client.models import DEFAULT_ALIAS
from fewmark.exams import info as exams_info
from fewmark.models import info
from fewmark.web.api.jobs import list_jobs, show_job
from fewmark.web.api.models import list_models, list_versions
from fewmark.web.api.routing import Line, Paging
from fewmark.web.api.workers import show_workers
from fewmark.web.context import Admin, Db, Fewmark
from fewmark.web.rendering import page
from fewmark_shared.methods import METHODS, ModelKind
from fewmark_shared.store import versions
from fewmark_shared.tables import JobState, Version

router = APIRouter()

_OFFERED = 100
"""The newest exams or models that a form offers."""


@router.get("/jobs")
def jobs_page(
    request: Request, user: Admin, session: Db, paging: Paging, state: JobState | None = None
) -> Response:
    jobs = list_jobs(user, session, paging, state)
    return page(request, "operations/jobs.html", jobs=jobs, paging=paging, state=state)


@router.get("/jobs/new")
def new_job_page(
    request: Request,
    _: Admin,
    session: Db,
    kind: ModelKind = "grading",
    action: Literal["apply", "train"] = "apply",
    name: Line = "",
) -> Response:
    models = info.newest(session, _OFFERED, info.is_last_of_name(), Version.kind == kind)
    values: dict[str, Any] = {
        "kind": kind,
        "action": action,
        "name": name,
        "methods": METHODS[kind],
    }
    return page(request, "operations/new_job.html", models=models, **values)


@router.get("/jobs/{job}")
def job_page(job: int, request: Request, user: Admin, session: Db) -> Response:
    return page(request, "operations/job.html", job=show_job(job, user, session))


@router.get("/models")
def models_page(request: Request, user: Admin, session: Db, paging: Paging) -> Response:
    models = list_models(user, session, paging)
    return page(request, "operations/models.html", models=models, paging=paging)


@router.get("/models/{model}")
def model_page(model: Line, request: Request, user: Admin, session: Db, paging: Paging) -> Response:
    newest = versions.find(session, model)
    promotions = session.scalars(versions.promotions(newest.name, DEFAULT_ALIAS).limit(2)).all()
    return page(
        request,
        "operations/model.html",
        newest=newest,
        versions=list_versions(model, user, session, paging),
        paging=paging,
        alias=DEFAULT_ALIAS,
        promoted=[session.get_one(Version, each.version_id).label for each in promotions],
        exams=exams_info.newest(session, _OFFERED, exams_info.of_kind(newest.kind)),
    )


@router.get("/workers")
def workers_page(request: Request, user: Admin, session: Db, client: Fewmark) -> Response:
    flower: dict[str, Any] = {
        "is_local": client.is_local,
        "flower_url": client.connection.settings.flower_url,
    }
    return page(request, "operations/workers.html", system=show_workers(user, session), **flower)
