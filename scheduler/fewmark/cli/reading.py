"""`--encoding`, for every command that reads a user's files."""

import inspect
from collections.abc import Callable
from functools import wraps
from os import PathLike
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
        from fewmark.files import together  # Slow to import, and `--help` reads no file.

        inputs = {name: v for name, v in arguments.items() if name != "out" and _paths_in(v)}
        files = together(inputs, encoding)
        for value in files.values():
            for file in _paths_in(value):
                _show_guess(file)
        command(**arguments | files)

    signature = inspect.signature(command)
    added = inspect.Parameter(
        "encoding", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_Encoding
    )
    parameters = [*signature.parameters.values(), added]
    vars(reading)["__signature__"] = signature.replace(parameters=parameters)
    reading.__annotations__ = command.__annotations__ | {"encoding": _Encoding}
    return reading


def _paths_in(argument: object) -> list[Any]:
    listed = argument if isinstance(argument, list) else [argument]
    return [each for each in listed if isinstance(each, PathLike)]


def _show_guess(file: "fewmark.TextFile") -> None:
    if guess := file.guess:
        note(f"{file} is read as {guess.encoding}, which is a guess. From line {guess.line}:")
        note(f"    {guess.text}")
        note("If that is garbled, pass --encoding, such as gbk, big5, shift_jis or cp1252.")
