"""What commands print. Users' text goes through `print` or `Text`, never through markup."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from fewmark.cli.session import note
from fewmark.terminal import escape_controls

if TYPE_CHECKING:
    from fewmark.jobs.audit import AuditInfo
    from fewmark.jobs.info import JobInfo

_CONTRADICTED_IN_A_SUMMARY = 20


def as_json(value: object) -> None:
    import msgspec

    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(*header, box=None, pad_edge=False, show_header=any(header))
    for row in rows:
        grid.add_row(*(Text(escape_controls(_cell(value))) for value in row))
    # Piped output is not wrapped, so that each row stays one line.
    Console(width=None if sys.stdout.isatty() else 10_000).print(grid)


def outcome(job: "JobInfo", out: Path | None = None) -> None:
    """The closing summary of a finished job."""
    if job.kind == "train":
        print(f"Job {job.id} made the model {job.model_version}.")
    elif job.counts:
        verb = "marked" if job.kind == "grade" else "labelled"
        print(f"Job {job.id} read {job.total:,} rows from {job.input}, {job.layout}.")
        print(
            f"{job.counts.auto:,} {verb} automatically, {job.counts.review:,} to review, "
            f"{job.counts.human:,} {verb} by people. Model: {job.model_version}."
        )
        if job.audit:
            audit(job.audit)
        elif job.counts.auto:
            print(
                f"The model estimates that up to {job.max_error * 100:g}% of the automatic ones "
                f"are wrong. It may be more: `fewmark jobs audit {job.id}` measures it."
            )
        if job.contradicted:
            _contradicted(job)
    else:
        print(f"Job {job.id} is done.")
    if out:
        print(f"Written to {out}")


def submitted(job: "JobInfo", out: Path | None, detach: bool, is_local: bool) -> None:
    if not detach:
        return outcome(job, out)
    print(job.id)
    note(f"`fewmark jobs wait {job.id}` waits for the job.")
    if job.kind != "train":
        target = shlex.quote(str(out)) if out else "FILE"
        note(f"Then `fewmark jobs results {job.id} --out {target}` writes its file.")
    if is_local:
        note("The local stack stays up until `fewmark down`.")
    return None


def audit(found: "AuditInfo") -> None:
    if found.bound is None:
        print(
            f"Audit: {found.marked:,} of the {found.drawn:,} rows drawn are marked. "
            "There is no bound until all are."
        )
    else:
        print(
            f"Audit: {found.wrong:,} wrong in {found.drawn:,} drawn. With 95% confidence, at most "
            f"{found.bound:.1%} of the {found.population:,} automatic results are wrong."
        )


def _contradicted(job: "JobInfo") -> None:
    print("These marks by people go against the key or the other marks:")
    first = job.contradicted[:_CONTRADICTED_IN_A_SUMMARY]
    table(("id", "question", "mark"), ((m.id, m.question_id, f"{m.score:g}") for m in first))
    if more := len(job.contradicted) - len(first):
        print(f"And {more:,} more: `fewmark jobs show {job.id} --json` lists them all.")
    print(
        "Each stands on its own row, and sends copies of that answer to review. In the results, "
        "change it if it is a slip, give a second copy the same mark if it holds for everyone, "
        f"or put yes under this_student_only. Then run `fewmark jobs correct {job.id} FILE`."
    )


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(value, tuple | list):
        return ", ".join(map(_cell, value))
    return "" if value is None else str(value)
