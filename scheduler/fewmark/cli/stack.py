"""The commands that run the local stack, or one part of a deployment."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option, Typer

from fewmark.cli import display
from fewmark.cli.options import Force, Json
from fewmark.cli.session import client
from fewmark.dispatch import launch
from fewmark_shared.queues import MODEL_QUEUES, QUEUES

app = Typer()

_Name = Annotated[str | None, Option(help="Unique on this machine. By default, the process id.")]
_Address = Annotated[str, Option(help="The address to listen on.")]


@app.command()
def up() -> None:
    """Keep the local stack running, with Flower. It restarts any part that has died."""
    with client() as fewmark:
        login = fewmark.up()
    print("The local stack is up until `fewmark down`.")
    print(f"Flower: {login.url}  user: {login.user}  password: {login.password}")


@app.command()
def down() -> None:
    """Stop the local stack. Unfinished jobs go on when it next runs."""
    with client() as fewmark:
        stopped = fewmark.down()
    print("The local stack is down." if stopped else "It is in use, and will stop once it is not.")


@app.command()
def status(
    json: Json = False,
    check: Annotated[
        str | None, Option(metavar="TEXT", help="Fail unless a live process's name holds this.")
    ] = None,
) -> None:
    """Show the queues and the workers."""
    with client() as fewmark:
        now = fewmark.status()
    if check is not None:
        raise Exit(not any(check in n for n in (*now.schedulers, *(w.name for w in now.workers))))
    if json:
        return display.as_json(now)
    if now.local and not any(now.local.values()):
        return print("The local stack is down.")
    if now.local:
        display.table(("part", "pid"), ((part, pid or "down") for part, pid in now.local.items()))
        print()
    display.table(
        ("queue", "tasks waiting", "oldest wait", "rows a second"),
        (
            (q.name, q.depth, f"{q.oldest_wait_seconds:.0f} s", f"{q.rows_per_second:.0f}")
            for q in now.queues
        ),
    )
    print(f"\nSchedulers: {', '.join(now.schedulers) or 'none'}\n")
    return display.table(
        ("worker", "device", "queues", "job", "warm models"),
        ((w.name, w.device, w.queues, w.job, w.warm) for w in now.workers),
    )


@app.command()
def backup(file: Path, force: Force = False) -> None:
    """Write the whole database to one zip file, which holds students' text."""
    with client() as fewmark:
        fewmark.backup(file, force=force)
    print(f"Written to {file}. It holds students' text: guard it like the answers.")


@app.command()
def restore(
    file: Path,
    force: Annotated[bool, Option("--force", help="Replace all that is stored now.")] = False,
) -> None:
    """Load a backup."""
    with client() as fewmark:
        fewmark.restore(file, force=force)
    print(f"{file} is restored.")


@app.command(rich_help_panel="Deployment")
def migrate() -> None:
    """Create the tables, or bring them up to this release."""
    with client() as fewmark:
        fewmark.migrate()
    print("The database is up to date.")


@app.command(rich_help_panel="Deployment")
def scheduler(
    name: _Name = None,
    metrics_port: Annotated[
        int | None, Option(min=1, max=65535, help="Offer metrics to Prometheus on this port.")
    ] = None,
    address: _Address = launch.LOOPBACK,
) -> None:
    """Run a scheduler."""
    from fewmark.dispatch.scheduler import Scheduler
    from fewmark_shared.settings import Settings

    running = Scheduler(launch.process_name("scheduler", name), Settings.read())
    if metrics_port:
        from fewmark.dispatch import metrics

        metrics.serve(running.database, address, metrics_port)
    running.run()


@app.command(rich_help_panel="Deployment")
def worker(
    name: _Name = None,
    queues: Annotated[str, Option(help="The queues to serve.")] = ",".join(MODEL_QUEUES),
    threads: Annotated[
        int | None,
        Option(min=1, help="CPU threads. By default, the machine's busy workers share its cores."),
    ] = None,
) -> None:
    """Run a worker. It uses the first GPU that CUDA_VISIBLE_DEVICES shows, or the CPU."""
    served = [queue.strip() for queue in queues.split(",")]
    if not set(served) <= set(QUEUES):
        raise BadParameter(f"the queues are {', '.join(QUEUES)}", param_hint="--queues")
    launch.become_worker(name, served, threads)


@app.command(rich_help_panel="Deployment")
def flower(
    port: Annotated[int, Option(min=1, max=65535)] = launch.FLOWER_PORT,
    address: _Address = launch.LOOPBACK,
) -> None:
    """Run Flower, read-only, behind FEWMARK_FLOWER_PASSWORD."""
    launch.become_flower(address, port)
