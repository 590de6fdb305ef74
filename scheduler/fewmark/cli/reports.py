"""`fewmark report` and `fewmark explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from fewmark.cli.options import Force, JobId, Json, PageLanguage
from fewmark.cli.session import client

app = Typer()


@app.command()
def report(
    job: JobId,
    out: Annotated[
        Path | None, Option("--out", "-o", help="The page to write: report-JOB.html.")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare the groups in this column of yours.")
    ] = None,
    language: PageLanguage = None,
    force: Force = False,
) -> None:
    """Write a page on a job's marks or labels, and how well they agree with people's."""
    out = out or Path(f"report-{job}.html")
    with client() as fewmark:
        fewmark.report(job, out, group=group, language=language, force=force)
    print(f"Written to {out}")


@app.command()
def explain(
    job: JobId,
    answer_id: Annotated[str, Argument(help="The id of an answer, or of a text.")],
    for_marker: Annotated[
        bool,
        Option("--for-marker", help="Add other students' answers, references and markers' names."),
    ] = False,
    json: Json = False,
) -> None:
    """Account for one mark, in a form that its student may see."""
    with client() as fewmark:
        appeal = fewmark.explain(job, answer_id, for_student=not for_marker)
    print(appeal.as_json() if json else appeal.as_text())
