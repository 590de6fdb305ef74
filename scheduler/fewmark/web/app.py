"""Put the app together."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.middleware.trustedhost import TrustedHostMiddleware

from fewmark.client import Client
from fewmark.web import api, failures, pages, sweeping
from fewmark.web.api.description import describe
from fewmark.web.guards import Guards
from fewmark.web.learner import Learner

_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_TRANSACTIONS_AT_ONCE = 7
"""Under half of the pool of 15 connections, as a request may open one more of its own."""


def create(client: Client, hosts: Sequence[str] = (), upload_megabytes: int = 200) -> FastAPI:
    """It answers to the loopback's names and to `hosts`, so no other name can be pointed at it."""
    learner = Learner(client.connection)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        learner.start()
        sweeper = asyncio.create_task(sweeping.forever(client.connection.database))
        yield
        sweeper.cancel()
        learner.stop()

    app = FastAPI(
        title="fewmark",
        version=version("fewmark"),
        lifespan=lifespan,
        docs_url=None,  # Both load scripts from another site.
        redoc_url=None,
    )
    app.state.client, app.state.learner = client, learner
    app.state.turns = asyncio.Semaphore(_TRANSACTIONS_AT_ONCE)
    for router in api.ROUTERS:
        app.include_router(router)
    for plain in pages.ROUTERS:
        app.include_router(plain, include_in_schema=False)
    app.get("/health", include_in_schema=False)(lambda: "ok")
    app.mount("/static", StaticFiles(packages=[("fewmark.web", "static")]))
    vars(app)["openapi"] = partial(describe, app, api.ROUTERS)
    failures.handle(app)
    database, upload_bytes = client.connection.database, upload_megabytes * 2**20
    app.add_middleware(Guards, database=database, upload_bytes=upload_bytes)
    app.add_middleware(TrustedHostMiddleware, [*_LOOPBACK_HOSTS, *hosts], www_redirect=False)
    return app
