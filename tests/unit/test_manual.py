"""What the manual shows exists: its links, commands, options, variables and Python names."""

import re
from functools import reduce

import pytest
import typer.main

from fewmark import Client
from fewmark.cli import app
from fewmark_shared.settings import Settings
from tests.support.manual import BLOCK, DOCS, PAGES, ROOT, blocks

FEWMARK = typer.main.get_command(app)
REFERENCE = DOCS / "reference/commands.md"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def prose(page):
    return BLOCK.sub("", page.read_text())


def inline_code(text):
    return [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", text)]


def code(page):
    lines = [line for _, block in blocks(page) for line in block.splitlines()]
    return lines + inline_code(prose(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(group=FEWMARK, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def flags(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


OPTIONS = {
    path: {"--help"}.union(*(param.opts + param.secondary_opts for param in command.params))
    for path, command in commands()
}


@each_page
def test_links_lead_to_a_file_and_its_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


@each_page
def test_each_command_shown_exists_with_its_options(page):
    for line in code(page):
        if typed := re.match(r"(?:\$ |\w+=\S+ )?fewmark ([a-z][^#]*)", line):
            words = tuple(typed[1].split())
            options = OPTIONS.get(words[:2]) or OPTIONS.get(words[:1])
            assert options, line
            assert flags(typed[1]) <= options, line


@each_page
def test_each_option_and_variable_named_exists(page):
    benchmarks = "".join(path.read_text() for path in (ROOT / "benchmarks").rglob("*.py"))
    known = flags(benchmarks).union(*OPTIONS.values())
    for text in inline_code(prose(page)):
        assert not text.startswith("--") or flags(text) <= known, text
    variables = re.findall(r"FEWMARK_(\w+)", page.read_text())
    assert {name.lower() for name in variables} <= Settings.model_fields.keys()


def test_the_reference_has_every_command_and_variable():
    words = {word for text in code(REFERENCE) for word in text.split()}
    assert [path for path in OPTIONS if not words.issuperset(path)] == []
    assert {f"FEWMARK_{name.upper()}" for name in Settings.model_fields} <= words


def test_the_client_has_the_methods_that_the_reference_names(tmp_path):
    table = REFERENCE.read_text().split("| From Python |")[1].split("\n\n")[0]
    with Client(home=tmp_path) as client:
        for row in table.splitlines()[2:]:
            # In "`jobs.list`, `show`", the second is of `jobs` too.
            first, *others = inline_code(row.split("|")[-2])
            *owners, name = first.split(".")
            owner = reduce(getattr, owners, client)
            assert all(callable(getattr(owner, each)) for each in (name, *others)), row


@each_page
def test_each_python_name_shown_can_be_imported(page):
    for line in code(page):
        if line.startswith("from fewmark"):
            exec(line, {})
        elif name := re.fullmatch(r"fewmark\.([A-Z]\w+)", line):
            exec(f"from fewmark import {name[1]}", {})


@each_page
def test_each_module_and_folder_named_exists(page):
    folders = ("benchmarks", "docs", "migrations", "scheduler", "shared", "tests", "worker")
    paths = [
        f"/{path.relative_to(ROOT)}{'/' * path.is_dir()}"
        for folder in folders
        for path in (ROOT / folder, *(ROOT / folder).rglob("*"))
    ]
    named = [text for text in code(page) if re.fullmatch(r"[\w/]+(\.py|/)", text)]
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []


def test_the_example_of_markup_and_negatives_gives_what_it_says():
    (example,) = [b for _, b in blocks(DOCS / "reference/arithmetic.md") if "import markup" in b]
    names = {}
    exec(example, names)
    shown = re.findall(r"^(markup\(.*\))  # ([^,\n]*)", example, re.MULTILINE)
    assert shown
    assert [eval(call, names) for call, _ in shown] == [result for _, result in shown]
    wrong = names["negatives"]("600*0.01=6", count=2, seed=0)
    assert len(set(wrong) - {"600*0.01=6"}) == 2
