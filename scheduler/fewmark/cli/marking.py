"""The commands that submit jobs, and `init` and `check`, which prepare one."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from fewmark.cli import display
from fewmark.cli.options import (
    OF_CLASSIFYING,
    OF_GRADING,
    Answers,
    Columns,
    Detach,
    Force,
    Json,
    Labels,
    Model,
    Out,
    Questions,
    given,
    mapping,
    require_out,
    submits,
)
from fewmark.cli.reading import reads_files
from fewmark.cli.session import client, note

app = Typer()


@app.command()
def demo(
    folder: Annotated[Path, Argument(help="Where its files go.")] = Path("fewmark-demo"),
    force: Force = False,
) -> None:
    """Grade the bundled exam. It needs no set-up."""
    with client() as fewmark:
        job = fewmark.demo(folder, force=force)
        rows = reversed(list(fewmark.jobs.results(job.id)))
        firsts = {(o.row.subject_id, o.status): o for o in rows if o.status != "human"}
    print("The exam is model-written and model-labelled. Some of its marks:\n")
    for first in sorted(firsts.values(), key=lambda outcome: outcome.row.id):
        print(f"{first.row.subject_id}: {' '.join(first.row.text.text.split())}")
        print(f"    {first.score:g} ({first.status})  {first.explanation}\n")
    display.outcome(job, folder / "marks.csv")
    print(f"Copy the shape of {folder / 'questions.csv'} and {folder / 'answers.csv'}.")


@app.command()
@reads_files
def init(
    export: Annotated[Path, Argument(help="A quiz export, or any sheet of answers.")],
    out: Annotated[Path, Option("--out", "-o", help="The file to write.")] = Path("questions.csv"),
    columns: Columns = None,
    force: Force = False,
) -> None:
    """Write the questions file to fill in for a quiz export."""
    with client() as fewmark:
        layout = fewmark.init(export, out, columns=mapping(columns), force=force)
    print(f"{export} is {layout}. Fill in each reference and max_score in {out}.")


@app.command()
@reads_files
def check(
    questions: Questions,
    answers: Annotated[Path | None, Argument(help="Answers to try the keys on.")] = None,
    columns: Columns = None,
    judge: Annotated[str | None, Option(help="A judge, to propose points for loose keys.")] = None,
    json: Json = False,
) -> None:
    """Show how each key is understood: its parts, their marks, and what they accept."""
    with client() as fewmark:
        described = fewmark.check(questions, answers, columns=mapping(columns), judge=judge)
    if answers:
        note(f"{answers} is {described.layout}.")
    if json:
        display.as_json(described)
    else:
        display.keys(described)


@app.command()
@reads_files
@submits(OF_GRADING)
def grade(
    questions: Questions,
    answers: Answers,
    out: Out = None,
    model: Model = None,
    force: Force = False,
    detach: Detach = False,
    **options: Any,
) -> None:
    """Mark every answer, learning from those that have a score."""
    require_out(out, detach)
    with client() as fewmark:
        job = fewmark.grade(
            questions, answers, out, model=model, force=force, detach=detach, **given(options)
        )
        display.submitted(job, out, detach, fewmark.is_local)


@app.command()
@reads_files
@submits({})
def suggest(
    questions: Questions,
    answers: Answers,
    count: Annotated[int, Option(help="How many answers a question.")] = 20,
    out: Out = None,
    force: Force = False,
    detach: Detach = False,
    **options: Any,
) -> None:
    """Choose the answers most worth marking."""
    require_out(out, detach)
    with client() as fewmark:
        job = fewmark.suggest(
            questions, answers, count, out, force=force, detach=detach, **given(options)
        )
        display.submitted(job, out, detach, fewmark.is_local)
    if not detach:
        print(f"Mark them there, then add `--marks {out}` to `fewmark grade`.")


@app.command()
@reads_files
@submits(OF_CLASSIFYING)
def classify(
    texts: Annotated[Path, Argument(help="The texts. A filled label is an example.")],
    labels: Labels = None,
    out: Out = None,
    model: Model = None,
    force: Force = False,
    detach: Detach = False,
    **options: Any,
) -> None:
    """Label every text, from a few examples or none."""
    require_out(out, detach)
    with client() as fewmark:
        job = fewmark.classify(
            texts, labels, out, model=model, force=force, detach=detach, **given(options)
        )
        display.submitted(job, out, detach, fewmark.is_local)


@app.command()
@reads_files
@submits(OF_GRADING | OF_CLASSIFYING)
def train(
    source: Annotated[Path, Argument(metavar="QUESTIONS|TEXTS", help="Questions, or texts.")],
    name: Annotated[str, Option(help="The model whose next version this is.")],
    answers: Annotated[Path | None, Argument(help="The questions' answers.")] = None,
    labels: Labels = None,
    detach: Detach = False,
    **options: Any,
) -> None:
    """Make a model version from marked answers, or from texts and --labels."""
    with client() as fewmark:
        job = fewmark.train(
            source, answers, name=name, labels=labels, detach=detach, **given(options)
        )
        display.submitted(job, None, detach, fewmark.is_local)
