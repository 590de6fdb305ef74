"""The OpenAPI description, with the schema of each record that a route returns."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from msgspec.json import schema_components

from fewmark.web.api.routing import ApiRouter


def describe(app: FastAPI, routers: Sequence[ApiRouter]) -> dict[str, Any]:
    if app.openapi_schema:
        return app.openapi_schema
    described = FastAPI.openapi(app)
    returns = {name: kind for router in routers for name, kind in router.returns.items()}
    schemas, components = schema_components(
        returns.values(), ref_template="#/components/schemas/{name}"
    )
    described["components"]["schemas"] |= components
    by_operation = dict(zip(returns, schemas, strict=True))
    for operation in (each for path in described["paths"].values() for each in path.values()):
        if schema := by_operation.get(operation["operationId"]):
            operation["responses"]["200"]["content"] = {"application/json": {"schema": schema}}
    return described
