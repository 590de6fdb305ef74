"""The app's wording, in Chinese or English, from the TOML files in `words/`.

An entry has `en` and `zh`, with its fields in braces, and may have `one`, the English for n = 1.
Those under `[script]` are sent to the page's script as well. `[error]` is by an error's code,
and `[message]` by the form of its English.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from starlette.requests import HTTPConnection

from fewmark_shared.errors import FewmarkError
from fewmark_shared.language import Language

Entries = dict[str, dict[str, str]]

_TABLES = ("script", "error", "message")
_FIELDS = {"file": r"[^:']+\.(?i:csv|tsv|txt|xlsx|jsonl|ndjson)[^:]*?|[^:']+\.\w+", "row": r"\d+"}
_LONGEST_MESSAGE = 3000


class Wording:
    def __init__(self, language: Language) -> None:
        self.language = language

    @classmethod
    def of(cls, request: HTTPConnection) -> "Wording":
        """In the language that was chosen, or else the browser's."""
        wanted = request.cookies.get("language") or request.headers.get("accept-language", "")
        return cls("zh" if wanted.lower().startswith("zh") else "en")

    def __call__(self, name: str, /, **fields: object) -> str:
        entry = entries("").get(name) or entries("script")[name]
        return self._forms(entry)[fields.get("n") == 1].format_map(fields)

    def error(self, error: FewmarkError) -> str:
        """One with no entry keeps its own message."""
        entry = entries("error").get(str(error.details.get("code", error.remedy)))
        cause = self.message(str(error))
        return entry[self.language].format(cause=cause, **error.details) if entry else cause

    def message(self, english: str) -> str:
        """What a reader of files said. One of no known form stays as it is."""
        if self.language == "en" or len(english) > _LONGEST_MESSAGE:
            return english
        for entry in entries("message").values():
            if found := re.fullmatch(_pattern(entry["en"]), english):
                fields = found.groupdict()
                for name in fields.keys() & {"cause", "rest"}:
                    fields[name] = self.message(fields[name])
                return entry[self.language].format_map(fields)
        return english

    def for_script(self) -> dict[str, tuple[str, str]]:
        return {name: self._forms(entry) for name, entry in entries("script").items()}

    def _forms(self, entry: dict[str, str]) -> tuple[str, str]:
        usual = entry[self.language]
        return usual, entry.get("one", usual) if self.language == "en" else usual


@cache
def entries(table: str) -> Entries:
    found: dict[str, Any] = {}
    for file in (files("fewmark.web") / "words").iterdir():
        parsed = tomllib.loads(file.read_text("utf-8"))
        found |= parsed.get(table, {}) if table else parsed
    return {name: entry for name, entry in found.items() if name not in _TABLES}


def _pattern(form: str) -> str:
    def group(field: re.Match[str]) -> str:
        return f"(?P<{field[1]}>{_FIELDS.get(field[1], '.+?')})"

    return re.sub(r"\\\{(\w+)\\\}", group, re.escape(form))
