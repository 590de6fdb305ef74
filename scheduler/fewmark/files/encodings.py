"""Turn a CSV, TSV or JSON Lines file into text."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import webencodings
from chardetng_py import detect

from fewmark.files.formats import check_readable, is_workbook
from fewmark_shared.errors import InputError

_SAMPLE_LINES = 1_000
_FEW_BYTES = 100
"""Of bytes outside ASCII. With fewer, a file in GBK is often taken for Korean or Hebrew."""
_SHOWN_BEFORE, _SHOWN = 40, 100


@dataclass(frozen=True)
class Guess:
    """An encoding that may be wrong, and part of a line as it reads in it, for a person to see."""

    encoding: str
    line: int
    text: str


@dataclass(frozen=True)
class TextFile(os.PathLike[str]):
    """A path, with the `encoding` to read it in. Without one, that is guessed."""

    path: str | os.PathLike[str]
    encoding: str | None = None
    _others: tuple["TextFile", ...] = field(default=(), repr=False, kw_only=True)

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, ValueError):
            cause = f"{self.encoding!r} is not an encoding, such as gbk, cp950, cp932 or utf-16"
            raise InputError(cause) from None

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    __str__ = __fspath__

    @property
    def is_unicode(self) -> bool:
        """No guess: UTF-16 opens with its mark, and other text is next to never valid UTF-8."""
        return is_workbook(Path(self)) or self._codec.startswith("utf-")

    def among_others(self, others: Iterable["TextFile"] = ()) -> "TextFile":
        """One name that is given for several files is meant for those that would be a guess.

        With no name, a file too small for a good guess is guessed with the `others` of its exam.
        """
        unnamed = replace(self, encoding=None, _others=tuple(others))
        return unnamed if not self.encoding or unnamed.is_unicode else self

    @cached_property
    def guess(self) -> Guess | None:
        """None where the encoding is known."""
        if self.encoding or self.is_unicode:
            return None
        number, line = next((n, s) for n, s in enumerate(self.lines(), 1) if not s.isascii())
        first = next(i for i, character in enumerate(line) if not character.isascii())
        shown = line[max(0, first - _SHOWN_BEFORE) :][:_SHOWN].strip()
        return Guess(self._detected.name, number, shown)

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        try:
            with Path(self).open(encoding=self._codec) as file:
                yield file
        except UnicodeError as error:
            raise self._undecodable() from error

    def lines(self) -> Iterator[str]:
        with self.open() as file:
            first = file.readline()
            if "\0" in first:
                raise self._undecodable()
            yield first
            yield from file

    def _undecodable(self) -> InputError:
        what = f"{self.encoding} text" if self.encoding else "text in one known encoding"
        return InputError(f"{self}: not {what}. Save it as CSV UTF-8 or as xlsx", "name_encoding")

    @cached_property
    def _codec(self) -> str:
        check_readable(Path(self))
        return self.encoding or str(self._detected.codec_info.name)

    @cached_property
    def _detected(self) -> webencodings.Encoding:
        """As a browser takes a text that names no encoding."""
        sample = self._sample()
        if (
            _outside_ascii(sample) < _FEW_BYTES
            and self._others
            and not TextFile(self.path).is_unicode
        ):
            sample += b"\n".join([b"", *(f._sample() for f in self._others if not f.is_unicode)])
        try:
            return webencodings.decode(sample, detect(sample, allow_utf8=True))[1]
        except LookupError:
            raise self._undecodable() from None

    def _sample(self) -> bytes:
        """A whole file may not fit in memory, and its ASCII lines say nothing."""
        with Path(self).open("rb") as file:
            return b"".join(islice((line for line in file if not line.isascii()), _SAMPLE_LINES))


def together(given: Mapping[str, Any], encoding: str | None = None) -> dict[str, Any]:
    """One exam's files, by any names, each to be guessed beside the others.

    A value is a path, or a list of them. Rows, and a `TextFile` that names its encoding, stay as
    they are. `encoding` is for every other file that is not Unicode.
    """
    listed = [v for each in given.values() for v in (each if _is_list(each) else [each])]
    files = [v if isinstance(v, TextFile) else TextFile(v) for v in listed if _is_path(v)]

    def placed(value: Any) -> Any:
        if _is_list(value):
            return [placed(each) if _is_path(each) else each for each in value]
        if not _is_path(value) or (isinstance(value, TextFile) and value.encoding):
            return value
        return TextFile(os.fspath(value), encoding).among_others(files)

    return {name: placed(value) for name, value in given.items()}


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _outside_ascii(sample: bytes) -> int:
    return len(sample) - len(sample.decode("ascii", "ignore"))
