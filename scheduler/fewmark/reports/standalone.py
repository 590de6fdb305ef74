"""What pages that stand alone have in common: they need no script and no network."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from fewmark_shared.explanations import plain


class Style(NamedTuple):
    """A page's style sheet, and the content security policy that allows nothing else."""

    text: str
    policy: str

    @staticmethod
    def read(name: str) -> "Style":
        text = (files("fewmark.reports") / "templates" / name).read_text("utf-8")
        allowed = f"style-src 'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
        return Style(text, f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'")


def environment() -> Environment:
    made = Environment(
        loader=PackageLoader("fewmark.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters["plain"] = plain
    return made
