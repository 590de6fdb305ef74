"""Model versions, for admins: a version holds the text of what it learnt from."""

from typing import Annotated

from msgspec import Struct
from pydantic import Field

from fewmark.client.models import DEFAULT_ALIAS
from fewmark.exams import info as exams_info
from fewmark.exams import training
from fewmark.jobs import info as jobs_info
from fewmark.jobs.comparison import Comparison
from fewmark.jobs.info import JobInfo
from fewmark.models import info, lifecycle
from fewmark.models.info import VersionInfo
from fewmark.web.api.routing import ApiRouter, Body, Line, Page, Paging
from fewmark.web.context import Admin, Db, Fewmark
from fewmark_shared.store import versions
from fewmark_shared.tables import Version

router = ApiRouter("models")


class Retraining(Body):
    name: Annotated[Line, Field(description="The model whose next version it makes.")]
    exam: Line
    base: Annotated[Line | None, Field(description="A version to learn from as well.")] = None


class Pair(Body):
    first: Line
    second: Line


class OfAlias(Body):
    alias: Line = DEFAULT_ALIAS


class Promotion(OfAlias):
    force: Annotated[bool, Field(description="Without comparing it.")] = False


class Promoted(Struct, frozen=True):
    """`comparison` is with the version that it replaced, if they were compared."""

    comparison: Comparison | None


@router.get("/models")
def list_models(_: Admin, session: Db, paging: Paging) -> Page[VersionInfo]:
    """The newest version of each name; the latest made first."""
    last = info.is_last_of_name()
    return paging.of(lambda limit, offset: info.newest(session, limit, last, offset=offset))


@router.post("/models")
def train_on_exam(body: Retraining, _: Admin, session: Db, client: Fewmark) -> JobInfo:
    """Queue a job that learns a version from an exam's rows and people's marks for them."""
    exam, scale = exams_info.find(session, body.exam), client.connection.settings.chunk_scale
    client.connection.expect_work()
    job = training.queue(session, exam, body.name, body.base, scale)
    return jobs_info.describe(session, jobs_info.find(session, job))


@router.get("/models/{model}")
def show_model(model: Line, _: Admin, session: Db) -> VersionInfo:
    """`name` is its newest version. `name:3` and `name@alias` pick one."""
    return info.describe(session, versions.find(session, model))


@router.get("/models/{model}/versions")
def list_versions(model: Line, _: Admin, session: Db, paging: Paging) -> Page[VersionInfo]:
    """The newest first."""
    named = Version.name == versions.find(session, model).name
    return paging.of(lambda limit, offset: info.newest(session, limit, named, offset=offset))


@router.post("/comparisons")
def compare_versions(body: Pair, _: Admin, client: Fewmark) -> Comparison:
    """On their own samples, each as held out. It waits for a job, which can be cancelled."""
    return client.models.compare(body.first, body.second)


@router.post("/models/{model}/promote")
def promote_version(model: Line, body: Promotion, _: Admin, client: Fewmark) -> Promoted:
    """Point `name@alias` at it. One that is worse than the version there now is refused."""
    return Promoted(client.models.promote(model, body.alias, force=body.force))


@router.post("/models/{model}/rollback")
def roll_back(model: Line, body: OfAlias, _: Admin, session: Db) -> VersionInfo:
    """Undo the alias's last promotion. Returns the version that it names again."""
    name = versions.find(session, model).name
    return info.describe(session, lifecycle.rollback(session, name, body.alias))
