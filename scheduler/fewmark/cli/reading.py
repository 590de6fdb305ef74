"""`--encoding`, for every command that reads a user's files."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import fewmark
from fewmark.cli.session import note

_Encoding = Annotated[
    str | None, Option(help="Of any file that is not Unicode: gbk, big5, shift_jis, cp1252…")
]


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Each path but `out` reaches the command with its encoding, and a guess is shown first."""

    @wraps(command)
    def reading(*, encoding: str | None, **arguments: Any) -> None:
        inputs = {name: value for name, value in arguments.items() if name != "out"}
        given = (
            v for value in inputs.values() for v in (value if type(value) is list else [value])
        )
        files = [fewmark.TextFile(path) for path in given if isinstance(path, Path)]
        command(**arguments | {name: _file(v, encoding, files) for name, v in inputs.items()})

    signature = inspect.signature(command)
    added = inspect.Parameter(
        "encoding", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_Encoding
    )
    parameters = [*signature.parameters.values(), added]
    vars(reading)["__signature__"] = signature.replace(parameters=parameters)
    reading.__annotations__ = command.__annotations__ | {"encoding": _Encoding}
    return reading


def _file(argument: object, encoding: str | None, files: "list[fewmark.TextFile]") -> object:
    if isinstance(argument, list):
        return [_file(each, encoding, files) for each in argument]
    if not isinstance(argument, Path):
        return argument
    file = fewmark.TextFile(argument, encoding).among_others(files)
    if guess := file.guess:
        note(f"{file} is read as {guess.encoding}, which is a guess. From line {guess.line}:")
        note(f"    {guess.text}")
        note("If that is garbled, pass --encoding, such as gbk, big5, shift_jis or cp1252.")
    return file
