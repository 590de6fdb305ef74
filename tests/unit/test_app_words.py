"""The app's wording is whole in both languages."""

import re
import tomllib
from collections import Counter
from importlib.resources import files
from typing import get_args

import pytest

from fewmark.files import read_answers, read_questions
from fewmark.web.wording import Wording, entries
from fewmark_shared.errors import InputError
from fewmark_shared.queues import Action

WEB = files("fewmark.web")


@pytest.mark.parametrize("table", ["", "script", "error", "message"])
def test_each_entry_has_both_languages_and_one_home(table):
    assert [name for name, entry in entries(table).items() if not {"en", "zh"} <= {*entry}] == []
    parsed = (tomllib.loads(file.read_text("utf-8")) for file in (WEB / "words").iterdir())
    names = Counter(name for each in parsed for name in (each.get(table, {}) if table else each))
    assert {name for name, count in names.items() if count > 1} <= {"script", "error", "message"}


def test_each_name_that_is_used_has_an_entry():
    def used(folder, pattern):
        texts = (file.read_text("utf-8") for file in (WEB / folder).rglob(pattern))
        return {name for text in texts for name in re.findall(r"""\bt\(["'](\w+)["'][,)]""", text)}

    stages = {f"stage_of_work_{action}" for action in get_args(Action) if action != "suggest"}
    assert (used("templates", "*.html") | stages) - {*entries(""), *entries("script")} == set()
    assert used("static", "*.js") - {*entries("script")} == set()


KEY = {"question_id": "1", "reference": "42", "max_score": "2"}


def english_in(message):
    return re.findall("[a-z]+ [a-z]+", Wording("zh").message(message))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("甲.pdf", "%PDF"),
        ("甲.csv", ""),
        ("甲.xlsx", "图片"),
        ("甲.csv", "题号,作答\n"),
        ("甲.csv", "题号,作答\n1,42,多\n"),
        ("甲.csv", "题号,作答\n2,42\n"),
        ("甲.csv", "题号,作答,得分\n1,42,三分半吧\n"),
        ("甲.csv", "题号,作答,得分\n1,42,9\n"),
        ("甲.csv", "题号,别的\n1,42\n"),
        ("甲.jsonl", "{\n"),
    ],
)
def test_what_is_wrong_with_a_file_is_said_in_chinese(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError) as refusal:
        list(read_answers(tmp_path / name, read_questions([KEY])).rows)
    assert english_in(str(refusal.value)) == []
    assert name in Wording("zh").message(str(refusal.value))
    assert Wording("en").message(str(refusal.value)) == str(refusal.value)


def test_how_a_file_was_read_is_said_in_chinese():
    sheet = read_answers([{"姓名": "王芳", "第1题": "42", "第2题": "7"}], read_questions([KEY]))
    assert english_in(sheet.layout) == []
    assert "第2题" in Wording("zh").message(sheet.layout)


def test_the_rows_to_look_at_are_named_in_chinese():
    rows = [{"姓名": name, "第1题": "42"} for name in ("王芳", "王芳", "", "合计")]
    said = Wording("zh").message(read_answers(rows, read_questions([KEY])).layout)
    assert not re.search("[a-z]", said) and "王芳" in said
