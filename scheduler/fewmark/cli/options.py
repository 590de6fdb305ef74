"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, BadParameter, Option

F = TypeVar("F", bound=Callable[..., None])

Questions = Annotated[Path, Argument(help="The questions, with references and maximum marks.")]
Answers = Annotated[Path, Argument(help="The answers. A filled score is a human mark.")]
JobId = Annotated[int, Argument(help="The job's number.")]
ModelName = Annotated[str, Argument(help="name, name:3 or name@alias.")]
Out = Annotated[Path | None, Option("--out", "-o", help="A .csv, .tsv, .xlsx or .jsonl to write.")]
Force = Annotated[bool, Option("--force", help="Replace the file even if it was edited.")]
Detach = Annotated[bool, Option("--detach", help="Print the job's number, and do not wait.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Labels = Annotated[Path | None, Option(help="The labels to choose from.")]
Model = Annotated[str | None, Option(help="Apply this stored version as it is.")]
ExamName = Annotated[str, Argument(help="The exam's name.")]
Marker = Annotated[str, Option(help="Whose marks they are.", show_default=False)]
Lead = Annotated[bool, Option("--lead", help="These marks are final, whatever others gave.")]
ResultFile = Annotated[Path, Option("--out", "-o", help="A .csv, .tsv, .xlsx or .jsonl to write.")]
FeedbackFile = Annotated[
    Path, Option("--out", "-o", help="A .zip with a page for each student, or one .html to print.")
]
PageLanguage = Annotated[Literal["zh", "en"] | None, Option(help="By default, that of the job.")]
Gradebook = Annotated[
    Literal["moodle", "canvas"] | None, Option(help="Write totals for this gradebook.")
]
GradeItem = Annotated[str, Option(help="The gradebook's column for them.")]
Attempt = Annotated[Literal["last", "best", "first"] | None, Option(help="Which attempt counts.")]
Unreviewed = Annotated[
    bool, Option("--unreviewed", help="Include totals with marks still to review.")
]
Limit = Annotated[int, Option(min=1, max=10_000, help="How many.")]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="NAME=HEADER", help="Your header for a column.")
]


def _learning(meaning: str, *names: str) -> Any:
    return Option(*names, help=meaning, rich_help_panel="Learning", show_default=False)


_SHARED: dict[str, Any] = {
    "base": Annotated[str | None, Option(help="Learn from this stored version as well.")],
    "marks": Annotated[list[Path] | None, Option(help="A sheet of further human marks or labels.")],
    "columns": Columns,
    "priority": Annotated[int | None, Option(help="From -100 to 100; higher goes first.")],
    "key": Annotated[str | None, Option(help="Submitting twice with one key makes one job.")],
    "encoder": Annotated[str | None, _learning("A sentence encoder: a hub name or a folder.")],
    "trust_remote_code": Annotated[
        bool | None, _learning("Let a model run its own code.", "--trust-remote-code")
    ],
    "seed": Annotated[int | None, _learning("The seed of every random choice.")],
}
_OF_FITS: dict[str, Any] = {
    "judge": Annotated[str | None, _learning("A judge that was added, to read the rows too.")],
    "judge_limit": Annotated[int | None, _learning("The most requests to it, regrades included.")],
    "method": Annotated[str | None, _learning("default, or one of the papers' methods.")],
    "max_error": Annotated[
        float | None, _learning("The share of automatic results that may be wrong: 0.05.")
    ],
    "full": Annotated[bool | None, _learning("Send every row through the full model.", "--full")],
    "lm": Annotated[str | None, _learning("A language model: a hub name or a folder.")],
    "epochs": Annotated[int | None, _learning("Passes over the samples when fine-tuning.")],
    "learning_rate": Annotated[float | None, _learning("The peak rate when fine-tuning.")],
    "lora_rank": Annotated[int | None, _learning("LoRA's rank; 0 trains every weight.")],
}
OF_GRADING = _OF_FITS | {
    "markup": Annotated[
        bool | None, _learning("Mark up arithmetic in prompts.", "--markup/--no-markup")
    ],
}
OF_CLASSIFYING = _OF_FITS | {
    "multi_label": Annotated[
        bool | None, Option("--multi-label", help="A text may have several labels, joined with |.")
    ],
    "knowledge": Annotated[Path | None, _learning("A file of entities and their concepts.")],
    "template": Annotated[str | None, _learning("A template set's number, or your own text.")],
    "concept_template": Annotated[str | None, _learning("Your own template for concepts.")],
}


def submits(more: dict[str, Any]) -> Callable[[F], F]:
    """Turn a command's `**options` into those of every job, and these."""

    def declare(command: F) -> F:
        *own, _ = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in (_SHARED | more).items()
        ]
        vars(command)["__signature__"] = inspect.Signature([*own, *added])
        command.__annotations__ |= _SHARED | more
        return command

    return declare


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were set, as the client takes them."""
    chosen = {name: value for name, value in options.items() if value is not None}
    return chosen | {"columns": mapping(options["columns"])}


def mapping(columns: list[str] | None) -> dict[str, str]:
    if faulty := [pair for pair in columns or () if "=" not in pair]:
        raise BadParameter(f"write NAME=HEADER, not {faulty[0]!r}", param_hint="--column")
    return dict(pair.split("=", 1) for pair in columns or ())


def require_out(out: Path | None, detach: bool) -> None:
    if out is None and not detach:
        raise BadParameter("name the file to write", param_hint="--out")
