"""The `fewmark` command: a thin layer over `fewmark.Client`.

These modules import the client only once a command runs, so that `--help` answers at once.
"""

import gc
import sys

import typer

from fewmark.cli import exams, jobs, judges, marking, models, remedies, reports, stack, web
from fewmark.cli.interrupts import interrupt_once
from fewmark_shared.errors import FewmarkError

_OBJECTS_A_COLLECTION = 50_000
"""With Python's 700, a command walks all that its libraries define several times over."""

app = typer.Typer(
    help="Mark exam answers and classify short texts from a handful of examples.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's own tracebacks can show local variables, and so students' answers.
    pretty_exceptions_enable=False,
)
app.add_typer(web.app)
app.add_typer(marking.app)
app.add_typer(reports.app)
app.add_typer(stack.app)
app.add_typer(exams.app, name="exams")
app.add_typer(jobs.app, name="jobs")
app.add_typer(judges.app, name="judges")
app.add_typer(models.app, name="models")


def main() -> None:
    interrupt_once()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    try:
        app(prog_name="fewmark")
    except FewmarkError as error:
        sys.exit(remedies.worded(error))
