"""Errors below the command line name no flag, and the command line words each one's remedy."""

import ast
import re
from pathlib import Path

import fewmark
import fewmark_shared
from fewmark.cli.remedies import REMEDIES, worded
from fewmark_shared.errors import InputError


def errors_made():
    for package in (fewmark, fewmark_shared):
        for path in Path(package.__file__).parent.rglob("*.py"):
            nodes = (
                ast.walk(ast.parse(path.read_text("utf-8"))) if path.parent.name != "cli" else ()
            )
            for call in (node for node in nodes if isinstance(node, ast.Call)):
                if re.search(r"(Error|\.error|\.lacks|type\(error\))$", ast.unparse(call.func)):
                    yield call


def test_no_error_names_a_flag():
    assert [text for text in map(ast.unparse, errors_made()) if re.search("--[a-z]", text)] == []


def test_each_remedy_has_wording_that_its_details_fill():
    used = set()
    for call in errors_made():
        last = getattr(call.args[-1], "value", None) if len(call.args) > 1 else None
        if isinstance(last, str) and last.isidentifier():
            used.add(last)
            error = InputError("cause", last, **{keyword.arg: 7 for keyword in call.keywords})
            assert worded(error).startswith("error: cause\n")
    assert used == REMEDIES.keys()
