"""The commands that run the app, and let its owner in."""

import gc
import webbrowser
from contextlib import suppress
from threading import Thread
from typing import Annotated

from typer import Option, Typer

from fewmark.cli.session import client
from fewmark.dispatch.launch import LOOPBACK

app = Typer()

_PORT = 8470
_User = Annotated[str, Option(help="The account to log in as. A new name gets an admin's.")]


@app.command()
def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = _PORT,
    address: Annotated[str, Option(help="The address to listen on.")] = LOOPBACK,
    hosts: Annotated[
        list[str] | None,
        Option("--host", help="A name or address by which others reach this machine."),
    ] = None,
    user: _User = "admin",
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open it.")] = True,
    with_link: Annotated[
        bool,
        Option("--link/--no-link", help="Print a link that logs in. A service's log needs none."),
    ] = True,
    max_upload: Annotated[int, Option(min=1, max=900, help="In megabytes.")] = 200,
) -> None:
    """Run the marking app and its API, and open it in the browser."""
    from fewmark.web import server
    from fewmark.web.app import create

    with server.listen(address, port) as listening, client() as fewmark:
        fewmark.connection.expect_work()
        is_on_loopback = address in (LOOPBACK, "0.0.0.0")
        own = LOOPBACK if is_on_loopback else f"[{address}]" if ":" in address else address
        url = f"http://{(hosts or [own])[0]}:{listening.getsockname()[1]}"
        print(f"fewmark is at {url}. Ctrl-C stops it.", flush=True)
        if with_link:
            link = server.login_link(fewmark, url, user)
            print(f"This link logs you in, once: {link}", flush=True)
            if browser:
                Thread(target=webbrowser.open, args=[link], daemon=True).start()
        running = server.configured(create(fewmark, [own, *(hosts or ())], max_upload))
        gc.freeze()  # Or each full collection would hold every request up for a tenth of a second.
        with suppress(KeyboardInterrupt):
            running.run([listening])


@app.command()
def link(
    user: _User = "admin",
    url: Annotated[str, Option(help="Where the app is.")] = f"http://{LOOPBACK}:{_PORT}",
) -> None:
    """Print a link that logs in to the app, once, within an hour."""
    from fewmark.web.server import login_link

    with client() as fewmark:
        print(login_link(fewmark, url, user))
