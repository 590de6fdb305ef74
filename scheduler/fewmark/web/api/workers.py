"""Workers, queues and Flower, for admins."""

from fewmark.dispatch import status
from fewmark.dispatch.status import SystemStatus
from fewmark.local.flower import Login
from fewmark.web.api.routing import ApiRouter
from fewmark.web.context import Admin, Db, Fewmark
from fewmark_shared.errors import NotFoundError

router = ApiRouter("workers", keeps_replies=False)


@router.get("/workers")
def show_workers(_: Admin, session: Db) -> SystemStatus:
    return status.read(session)


@router.post("/flower")
def start_flower(_: Admin, client: Fewmark) -> Login:
    """Start the local stack's Flower, unless it is running. It listens on the server's loopback."""
    if not (stack := client.connection.stack):
        raise NotFoundError("a deployment runs Flower as a service of its own")
    client.connection.expect_work()
    return stack.monitor()
