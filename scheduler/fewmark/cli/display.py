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
    from fewmark.exams.marks import Recorded
    from fewmark.jobs.audit import AuditInfo
    from fewmark.jobs.contradictions import ContradictedMark
    from fewmark.jobs.info import JobInfo
    from fewmark.jobs.reading import Change
    from fewmark_shared.key_descriptions import KeyDescription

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


def keys(described: "Sequence[KeyDescription]") -> None:
    from fewmark.reports.keys import lines

    print("\n\n".join("\n".join(map(escape_controls, lines(key))) for key in described))


def outcome(job: "JobInfo", out: Path | None = None) -> None:
    """The closing summary of a finished job."""
    print(escape_controls(_what_was_read(job)))
    if job.kind == "train":
        print(f"Job {job.id} made the model {job.model_version}.")
    elif job.counts:
        verb = "marked" if job.kind == "grade" else "labelled"
        print(
            f"{job.counts.auto:,} {verb} automatically, {job.counts.review:,} to review, "
            f"{job.counts.human:,} {verb} by people. Model: {job.model_version}."
        )
        if job.audit:
            audit(job.audit)
        elif job.trust:
            print(job.trust)
            if job.trust.bound is None:
                print(f"`fewmark jobs audit {job.id}` measures it.")
        key_doubts(job)
        if job.contradicted:
            contradicted(job.contradicted, f"jobs show {job.id}", f"jobs correct {job.id}")
    else:
        print(f"Job {job.id} is done.")
    if out:
        print(f"Written to {out}")


def submitted(job: "JobInfo", out: Path | None, detach: bool, is_local: bool) -> None:
    if not detach:
        return outcome(job, out)
    print(job.id)
    note(_what_was_read(job))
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


def recorded(marks: "Recorded") -> None:
    note(f"New human marks or labels recorded: {marks.added:,}.")
    if marks.unmatched:
        note(f"In that file, {marks.unmatched}.")
    if marks.withdrawn:
        note(f"Withdrawn: {marks.withdrawn:,}.")
    if marks.outdated:
        note(f"Kept the later corrections of these rows: {', '.join(marks.outdated)}.")
        note("To go back to an earlier mark, change it in a new result file, or pass --lead.")
    if marks.overruled:
        note(f"Not counted, as the lead has decided these rows: {', '.join(marks.overruled)}.")
    if marks.old_key:
        note(f"The sheet showed an older key for these rows: {', '.join(marks.old_key)}.")
        note("Their marks count, so check them against the corrected key.")
    if marks.disputed:
        note(f"People's marks differ on these rows: {', '.join(marks.disputed)}.")
        note(
            "Each is in review until --lead decides, or another --marker gives the same label as "
            "one of them, or a mark within the threshold of one."
        )


def changes(changed: "Iterable[Change]") -> None:
    rows = [
        (new.row.id, new.row.subject_id, old.machine_value, new.machine_value, new.status)
        for old, new in changed
    ]
    if rows:
        table(("id", "question", "before", "after", "status"), rows)


def deleted(what: str, holders: Sequence[str]) -> None:
    print(f"{what} is deleted.")
    if holders:
        print(f"These versions still hold words from its rows: {', '.join(holders)}.")
        print("`fewmark models delete` removes a version.")


def key_doubts(job: "JobInfo") -> None:
    if job.key_doubts:
        print("Look at these keys. `fewmark check QUESTIONS` shows how each was understood.")
        table(("question", "doubt"), ((d.question_id, d.explanation) for d in job.key_doubts))


def contradicted(marks: "Sequence[ContradictedMark]", shown_by: str, taken_by: str) -> None:
    """With the commands that list them all, and that take a corrected file."""
    print("These marks by people go against the key or the other marks:")
    first = marks[:_CONTRADICTED_IN_A_SUMMARY]
    table(("id", "question", "mark"), ((m.id, m.question_id, f"{m.score:g}") for m in first))
    if more := len(marks) - len(first):
        print(f"And {more:,} more: `fewmark {shown_by} --json` lists them all.")
    print(
        "Each stands on its own row, and sends copies of that answer to review. In the results, "
        "change it if it is a slip, give a second copy the same mark if it holds for everyone, "
        f"or put yes under this_student_only. Then run `fewmark {taken_by} FILE`."
    )


def _what_was_read(job: "JobInfo") -> str:
    return f"Job {job.id} read {job.total:,} rows from {job.input}, {job.layout}."


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(value, tuple | list):
        return ", ".join(map(_cell, value))
    return "" if value is None else str(value)
