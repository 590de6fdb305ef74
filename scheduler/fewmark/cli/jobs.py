"""`fewmark jobs`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from fewmark.cli import display
from fewmark.cli.options import (
    Attempt,
    Columns,
    Detach,
    FeedbackFile,
    Force,
    Gradebook,
    GradeItem,
    JobId,
    Json,
    Lead,
    Limit,
    Marker,
    Out,
    PageLanguage,
    ResultFile,
    Unreviewed,
    mapping,
)
from fewmark.cli.reading import reads_files
from fewmark.cli.session import client, note

app = Typer(help="Follow, fetch, correct and audit jobs.", no_args_is_help=True)

_CHANGES_IN_A_SUMMARY = 10


@app.command("list")
def list_jobs(limit: Limit = 20, json: Json = False) -> None:
    """List the newest jobs."""
    with client() as fewmark:
        jobs = fewmark.jobs.list(limit)
    if json:
        return display.as_json(jobs)
    return display.table(
        ("job", "kind", "state", "done", "total", "input", "model", "submitted"),
        (
            (j.id, j.kind, j.state, j.done, j.total, j.input, j.model_version, j.created_at)
            for j in jobs
        ),
    )


@app.command()
def show(job: JobId, json: Json = False) -> None:
    """Say where a job stands."""
    with client() as fewmark:
        found = fewmark.jobs.show(job)
    if json:
        return display.as_json(found)
    facts = {
        "job": found.id,
        "kind": found.kind,
        "state": found.state,
        "done": f"{found.done:,} of {found.total:,} rows",
        "stage": f"{found.stage}, {found.share:.0%}" if found.active else None,
        "waiting for": found.waiting_for,
        "error": found.error,
        "regrade of": found.parent,
        "submitted": found.created_at,
        "ended": found.finished_at,
    }
    display.table(("", ""), (fact for fact in facts.items() if fact[1] is not None))
    return display.outcome(found) if found.state == "done" else None


@app.command()
def wait(
    job: JobId,
    timeout: Annotated[float | None, Option(min=0, help="Give up after so many seconds.")] = None,
    json: Json = False,
) -> None:
    """Wait for a job to end. Interrupting this leaves the job running."""
    with client() as fewmark:
        ended = fewmark.jobs.wait(job, timeout)
    return display.as_json(ended) if json else display.outcome(ended)


@app.command()
def results(
    job: JobId,
    out: ResultFile,
    format: Gradebook = None,
    item: GradeItem = "fewmark",
    attempt: Attempt = None,
    unreviewed: Unreviewed = False,
    force: Force = False,
) -> None:
    """Write a finished job's results, or a gradebook file."""
    if not format and (attempt or unreviewed):
        raise BadParameter("--attempt and --unreviewed are for a gradebook", param_hint="--format")
    with client() as fewmark:
        if not format:
            fewmark.jobs.write(job, out, force=force)
        elif left_out := fewmark.jobs.gradebook(
            job, out, format, item=item, attempt=attempt, unreviewed=unreviewed, force=force
        ):
            print(f"{left_out:,} students are left out, as they have marks still to review.")
    print(f"Written to {out}")


@app.command()
def feedback(
    job: JobId, out: FeedbackFile, language: PageLanguage = None, force: Force = False
) -> None:
    """Write each student's answers, marks and comments, to hand out."""
    with client() as fewmark:
        fewmark.jobs.feedback(job, out, language=language, force=force)
    print(f"Written to {out}")


@app.command()
def cancel(job: JobId) -> None:
    """Stop a job. What it has done is kept, for a retry."""
    with client() as fewmark:
        fewmark.jobs.cancel(job)
    print(f"Job {job} is cancelled.")


@app.command()
def retry(job: JobId, detach: Detach = False) -> None:
    """Redo what is missing of a failed or cancelled job."""
    with client() as fewmark:
        display.submitted(fewmark.jobs.retry(job, detach=detach), None, detach, fewmark.is_local)


@app.command()
def delete(job: JobId) -> None:
    """Delete a job's exam: its rows, marks and results, every regrade, and their models."""
    with client() as fewmark:
        holders = fewmark.jobs.delete(job)
    display.deleted(f"Job {job}", holders)


@app.command()
@reads_files
def correct(
    job: JobId,
    file: Annotated[Path, Argument(help="The job's results, with people's marks in them.")],
    out: Out = None,
    columns: Columns = None,
    force: Force = False,
    detach: Detach = False,
    marker: Marker = "",
    lead: Lead = False,
) -> None:
    """Take in people's marks, learn from them, and mark the rest again."""
    with client() as fewmark:
        done = fewmark.jobs.correct(
            job,
            file,
            columns=mapping(columns),
            out=out,
            force=force,
            detach=detach,
            marker=marker,
            lead=lead,
        )
        display.recorded(done)
        if not done.regrade:
            note("There is nothing new to learn from, so nothing is marked again.")
            return print(job) if detach else display.outcome(fewmark.jobs.show(job), out)
        display.submitted(done.regrade, out, detach, fewmark.is_local)
        if not detach:
            changed = fewmark.jobs.changes(done.regrade.id)
            first = list(islice(changed, _CHANGES_IN_A_SUMMARY))
            count = len(first) + sum(1 for _ in changed)
            print(f"{count:,} changed: `fewmark jobs changes {done.regrade.id}` lists them all.")
            display.changes(first)
    return None


@app.command()
def changes(job: JobId) -> None:
    """List the machine's marks that a regrade changed."""
    with client() as fewmark:
        changed = list(fewmark.jobs.changes(job))
    display.changes(changed)
    if not changed:
        note("None of the machine's marks or labels changed.")


@app.command()
@reads_files
def audit(
    job: JobId,
    marks: Annotated[Path | None, Option(help="The drawn rows, now marked.")] = None,
    count: Annotated[int, Option(help="How many rows to draw.")] = 200,
    out: Out = None,
    force: Force = False,
    marker: Marker = "",
) -> None:
    """Draw automatic marks for blind marking (--out), then bound their error (--marks)."""
    if bool(marks) == bool(out):
        raise BadParameter("give --out FILE to draw rows, or --marks FILE once they are marked")
    with client() as fewmark:
        if marks:
            return display.audit(fewmark.jobs.audit(job, marks, marker=marker))
        drawn = fewmark.jobs.draw_audit(job, count, out, force=force)
    return print(f"Mark the {len(drawn):,} rows of {out}, then run this with `--marks {out}`.")
