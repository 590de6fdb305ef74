"""The app's wording is whole in both languages."""

import re
import tomllib
from collections import Counter
from importlib.resources import files
from typing import get_args

import pytest

from fewmark.web.wording import entries
from fewmark_shared.queues import Action

WEB = files("fewmark.web")


@pytest.mark.parametrize("table", ["", "script", "error"])
def test_each_entry_has_both_languages_and_one_home(table):
    assert [name for name, entry in entries(table).items() if not {"en", "zh"} <= {*entry}] == []
    parsed = (tomllib.loads(file.read_text("utf-8")) for file in (WEB / "words").iterdir())
    names = Counter(name for each in parsed for name in (each.get(table, {}) if table else each))
    assert {name for name, count in names.items() if count > 1} <= {"script", "error"}


def test_each_name_that_is_used_has_an_entry():
    def used(folder, pattern):
        texts = (file.read_text("utf-8") for file in (WEB / folder).rglob(pattern))
        return {name for text in texts for name in re.findall(r"""\bt\(["'](\w+)["'][,)]""", text)}

    stages = {f"stage_of_work_{action}" for action in get_args(Action) if action != "suggest"}
    assert (used("templates", "*.html") | stages) - {*entries(""), *entries("script")} == set()
    assert used("static", "*.js") - {*entries("script")} == set()
