"""The text of an answer that a platform has wrapped in markup."""

import re
from html.parser import HTMLParser

from fewmark.files.cells import tidy

_EQUATION = re.compile(r"\[LaTeX: ((?:(?!\[LaTeX: ).)*?)\] ?\(\S*/equation_images/\S*\)", re.DOTALL)


def with_equations(text: str) -> str:
    """Canvas exports one as a picture's description and address: `[LaTeX: x^2] (https://…)`."""
    return _EQUATION.sub(r"\1", text)


def from_html(essay: str) -> str:
    return _Essay(essay).text if re.search(r"</\w+>|<br|<img ", essay) else essay


class _Essay(HTMLParser):
    """The text of an essay. Powers and equations keep their meaning, and struck-out words go."""

    _BLOCKS = frozenset(("p", "br", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4"))
    _STRUCK_OUT = frozenset(("del", "s", "strike"))

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._struck_from: list[int] = []
        self.feed(markup.replace("<![", "&lt;!["))  # HTMLParser raises on a malformed one.
        self.close()
        self.text = "\n".join(filter(None, map(tidy, "".join(self._parts).splitlines())))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in self._STRUCK_OUT:
            self._struck_from.append(len(self._parts))
        elif tag == "img":
            given = dict(attrs)
            self._parts.append(given.get("data-equation-content") or "[image]")
        else:
            inline = {"sup": "^(", "td": " "}.get(tag, "")
            self._parts.append("\n" if tag in self._BLOCKS else inline)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._STRUCK_OUT and self._struck_from:
            del self._parts[self._struck_from.pop() :]
        self._parts.append("\n" if tag in self._BLOCKS else ")" * (tag == "sup"))

    def handle_data(self, data: str) -> None:
        self._parts.append(data)
