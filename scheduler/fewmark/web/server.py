"""Listen, and run the app."""

import socket

import uvicorn
from fastapi import FastAPI

from fewmark.accounts import credentials
from fewmark.client import Client
from fewmark_shared.errors import ServerError


def listen(address: str, port: int) -> socket.socket:
    """Before the app runs, so that a browser which is opened at once has only to wait."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listening = socket.create_server((address, port), family=family)
    except OSError as error:
        raise ServerError(f"cannot listen on {address}, port {port}: {error.strerror}") from None
    # Connections inherit it. Without it, a reply's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def login_link(client: Client, url: str, name: str) -> str:
    with client.connection.transaction() as session:
        return f"{url.rstrip('/')}/login/{credentials.link(session, name)}"


def configured(app: FastAPI) -> uvicorn.Server:
    """Requests are not logged: an address may hold a link's secret, or words from an answer."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, ws="none"
    )
    return uvicorn.Server(config)
