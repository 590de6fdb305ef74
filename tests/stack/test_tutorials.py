"""Run the commands of each tutorial as they are written, with a stand-in for the marker."""

import os
import re
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest

from fewmark import Client
from tests.stack.commands import runner
from tests.support.csv_files import read, write

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL)


def fill_in(path):
    """Do what the page asks of a person: confirm each guess, and give 1 where there is none."""
    if path.name == "questions.csv":
        write(path, [row | {"max_score": 2} for row in read(path)])
    elif path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        header, *rows = book.worksheets[0].rows
        for row in rows:
            cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
            word = "label" if "label" in cells or "human_label" in cells else "score"
            guess = cells.get(f"machine_{word}")
            cells.get(f"human_{word}", cells.get(word)).value = guess.value if guess else 1
        book.save(path)


@pytest.mark.parametrize(
    ("page", "last"),
    [
        ("teacher", "gradebook.csv"),
        ("lead", "audit.xlsx"),
        ("analyst", "again.csv"),
        ("operator", "fewmark.zip"),
    ],
)
def test_a_tutorial_can_be_followed(page, last, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(DOCS / "guides/tutorials", tmp_path / "work"))
    monkeypatch.setenv("FEWMARK_HOME", os.fspath(tmp_path / "home"))
    run = runner(tmp_path / "home")
    with Client() as warm:
        warm.migrate()  # Keeps the stack from stopping after each command.
        try:
            for language, block in blocks(DOCS / "guides/tutorials" / f"{page}.md"):
                if language == "python":
                    exec(block, {})
                    continue
                for _, *words in map(shlex.split, block.splitlines()):
                    run(*words)
                    if "--out" in words:
                        fill_in(Path(words[words.index("--out") + 1]))
        finally:
            warm.down()
    assert Path(last).stat().st_size
    if page == "teacher":
        assert len(read(Path(last))) == 8


def test_the_references_example_runs(client, home, monkeypatch, capsys):
    monkeypatch.setenv("FEWMARK_HOME", os.fspath(home))
    ((_, example),) = blocks(DOCS / "reference/commands.md")
    exec(example, {})
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == ["2.0", "0.0"]
