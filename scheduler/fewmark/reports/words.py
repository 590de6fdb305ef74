"""The wording of reports and appeals, in Chinese or English."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from fewmark_shared.language import Language


class Words:
    """With `of_labels`, the entries under `[labels]` take the place of those about marks."""

    def __init__(self, language: Language, *, of_labels: bool) -> None:
        self.language = language
        self._entries = _entries() | (_entries()["labels"] if of_labels else {})

    def __call__(self, name: str, /, **fields: object) -> str:
        return str(self._entries[name][self.language]).format_map(fields)

    def term(self, english: str) -> str:
        """A check's word for its kind or a demand. One that has no translation stays as it is."""
        return str(self._entries["terms"].get(english, {}).get(self.language, english))


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads((files("fewmark.reports") / "words.toml").read_text("utf-8"))
