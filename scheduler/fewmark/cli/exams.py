"""`fewmark exams`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

from fewmark.cli import display, exam_display, jobs
from fewmark.cli.options import (
    OF_CLASSIFYING,
    OF_GRADING,
    Attempt,
    Columns,
    Detach,
    ExamName,
    FeedbackFile,
    Force,
    Gradebook,
    GradeItem,
    Json,
    Labels,
    Lead,
    Limit,
    Marker,
    Model,
    Out,
    PageLanguage,
    ResultFile,
    Unreviewed,
    given,
    mapping,
    submits,
)
from fewmark.cli.reading import reads_files
from fewmark.cli.session import client, note

app = Typer(help="Mark an exam over days, alone or as a team.", no_args_is_help=True)


@app.command()
@reads_files
@submits(OF_GRADING | OF_CLASSIFYING)
def create(
    name: ExamName,
    source: Annotated[Path, Argument(metavar="QUESTIONS|TEXTS", help="Questions, or texts.")],
    answers: Annotated[Path | None, Argument(help="The questions' answers.")] = None,
    labels: Labels = None,
    double_marking: Annotated[
        float, Option(help="The share of people's marks that need a second: 1 is all.")
    ] = 0,
    threshold: Annotated[float, Option(help="By how much two marks may differ and agree.")] = 0,
    out: Out = None,
    model: Model = None,
    force: Force = False,
    detach: Detach = False,
    **options: Any,
) -> None:
    """Start an exam from questions and answers, or from texts and --labels."""
    with client() as fewmark:
        job = fewmark.exams.create(
            name,
            source,
            answers,
            labels=labels,
            threshold=threshold,
            double_marking=double_marking,
            out=out,
            model=model,
            force=force,
            detach=detach,
            **given(options),
        )
        display.submitted(job, out, detach, fewmark.is_local)
    if job.counts and job.counts.review:
        print(f"`fewmark exams next {name} --out FILE` gives the rows to mark first.")


@app.command("next")
def next_rows(
    name: ExamName,
    out: ResultFile,
    count: Annotated[int, Option(help="How many rows a question, at most.")] = 20,
    marker: Annotated[str, Option(help="Who will mark them.", show_default=False)] = "",
    force: Force = False,
) -> None:
    """Write the rows that most need a person: only a header when none does."""
    with client() as fewmark:
        rows = fewmark.exams.next(name, count, out, marker=marker, force=force)
    if rows:
        print(f"Mark the {len(rows):,} rows of {out}, then run `fewmark exams mark {name} {out}`.")
    else:
        print(f"Nothing is left {'for this marker' if marker else 'to mark'}.")


@app.command()
@reads_files
def mark(
    name: ExamName,
    file: Annotated[Path, Argument(help="People's marks: answer_id and score are enough.")],
    marker: Marker = "",
    lead: Lead = False,
    columns: Columns = None,
) -> None:
    """Take in people's marks, and learn from them."""
    with client() as fewmark:
        done = fewmark.exams.mark(name, file, marker=marker, lead=lead, columns=mapping(columns))
        display.recorded(done)
        exam_display.progress(name, fewmark.jobs.show(fewmark.exams.learnt(name)))


@app.command()
def withdraw(
    name: ExamName,
    ids: Annotated[list[str], Argument(help="The rows' ids.")],
    marker: Annotated[str, Option(help="Only this marker's.", show_default=False)] = "",
) -> None:
    """Take back people's marks for some rows."""
    with client() as fewmark:
        done = fewmark.exams.withdraw(name, ids, marker=marker)
        print(f"Rows with a mark withdrawn: {done.withdrawn:,}.")
        exam_display.progress(name, fewmark.jobs.show(fewmark.exams.learnt(name)))


@app.command()
@reads_files
def add(
    name: ExamName,
    rows: Annotated[Path, Argument(metavar="ANSWERS|TEXTS", help="Late scripts, or more texts.")],
    columns: Columns = None,
) -> None:
    """Add late scripts, and mark them."""
    with client() as fewmark:
        done = fewmark.exams.add(name, rows, columns=mapping(columns))
        note(f"{rows} is {done.layout}.")
        print(f"Rows added: {done.added:,}. Already there: {done.known:,}.")
        display.recorded(done.marks)
        exam_display.progress(name, fewmark.jobs.show(fewmark.exams.learnt(name)))


@app.command()
@reads_files
def questions(
    name: ExamName,
    file: Annotated[Path, Argument(metavar="QUESTIONS|LABELS", help="The corrected file.")],
    old_marks: Annotated[
        Literal["scale", "keep", "withdraw"] | None,
        Option(help="What becomes of people's marks where a maximum changes."),
    ] = None,
) -> None:
    """Correct the key, keeping people's marks, and say what that changed."""
    with client() as fewmark:
        exam_display.key_change(fewmark.exams.questions(name, file, old_marks=old_marks))
        exam_display.progress(name, fewmark.jobs.show(fewmark.exams.learnt(name)))


@app.command()
def max_error(
    name: ExamName, share: Annotated[float, Argument(help="Such as 0.1, for one in ten.")]
) -> None:
    """Change how many of the automatic results may be wrong, and mark the exam again."""
    with client() as fewmark:
        fewmark.exams.max_error(name, share)
        exam_display.progress(name, fewmark.jobs.show(fewmark.exams.learnt(name)))


@app.command()
def ask_judge(
    name: ExamName,
    judge_limit: Annotated[int | None, Option(help="The most requests from now on.")] = None,
) -> None:
    """Ask the exam's judge for the replies that are missing, and mark the exam again."""
    with client() as fewmark:
        fewmark.exams.ask_judge(name, judge_limit=judge_limit)
        exam_display.progress(name, fewmark.jobs.show(fewmark.exams.learnt(name)))


@app.command()
def missing_labels(name: ExamName, json: Json = False) -> None:
    """Show the groups of like texts that fit none of the labels."""
    with client() as fewmark:
        groups = fewmark.exams.missing_labels(name)
    return display.as_json(groups) if json else exam_display.missing_labels(name, groups)


@app.command()
def add_label(
    name: ExamName,
    label: Annotated[str, Argument(help="The new label's name.")],
    ids: Annotated[list[str] | None, Argument(help="The ids of texts that have it.")] = None,
    marker: Marker = "",
) -> None:
    """List one more label, with a few texts as its examples."""
    with client() as fewmark:
        display.recorded(fewmark.exams.add_label(name, label, ids or (), marker=marker))
        exam_display.progress(name, fewmark.jobs.show(fewmark.exams.learnt(name)))


@app.command()
def results(
    name: ExamName,
    out: ResultFile,
    format: Gradebook = None,
    item: GradeItem = "fewmark",
    attempt: Attempt = None,
    unreviewed: Unreviewed = False,
    force: Force = False,
) -> None:
    """Write the exam's results, or a gradebook file."""
    with client() as fewmark:
        jobs.results(fewmark.exams.learnt(name), out, format, item, attempt, unreviewed, force)


@app.command()
def feedback(
    name: ExamName, out: FeedbackFile, language: PageLanguage = None, force: Force = False
) -> None:
    """Write each student's answers, marks and comments, to hand out."""
    with client() as fewmark:
        jobs.feedback(fewmark.exams.learnt(name), out, language, force)


@app.command("list")
def list_exams(limit: Limit = 20, json: Json = False) -> None:
    """List the newest exams."""
    with client() as fewmark:
        exams = fewmark.exams.list(limit)
    if json:
        return display.as_json(exams)
    return display.table(
        ("exam", "rows", "input", "job", "model", "created"),
        ((e.name, e.rows, e.input, e.job, e.model_version, e.created_at) for e in exams),
    )


@app.command()
def show(name: ExamName, json: Json = False) -> None:
    """Say where an exam stands, and how its markers agree."""
    with client() as fewmark:
        found = fewmark.exams.show(name)
    return display.as_json(found) if json else exam_display.details(found)


@app.command()
def delete(name: ExamName) -> None:
    """Delete an exam's rows, marks, results and models."""
    with client() as fewmark:
        display.deleted(f"The exam {name}", fewmark.exams.delete(name))
