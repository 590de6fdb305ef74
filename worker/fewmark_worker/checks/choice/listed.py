"""The check of options that have no letters, as Moodle lists them in a question's text.

The student clicked on them, so an answer is compared exactly: `mW` is not a slip for `MW`.
"""

import re
from dataclasses import dataclass

from fewmark_shared.evidence.checks import OptionsMissing, RightChoice, WrongChoice
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.checks.sentences.statement import doubts

_LIST_OPENS = re.compile(r"(?<=[\n?？.。:：]): ")
"""`Stem?: one; two`. A stem or an option that is a paragraph ends in a line break."""
_TO_MATCH = re.compile(r"\{([^{}]+)\} -> \{([^{}]+)\}$")
"""`{one; two} -> {three; four}`, which is answered `one -> four; two -> three`."""


@dataclass(frozen=True)
class ListedCheck:
    key: tuple[str, ...]
    options: frozenset[str]
    separator: str
    kind = "choice"
    demands = ()

    @property
    def accepts(self) -> tuple[str, ...]:
        return ("; ".join(self.key),)

    def judge(self, answer: str) -> CheckResult:
        chosen, spans = _items(answer, self.separator), ((0, len(answer)),)
        if not self.options.issuperset(chosen):
            return cannot_tell(0, *doubts(answer, list(spans), ""))
        if set(chosen) == set(self.key):
            return right(RightChoice("; ".join(chosen), spans=spans))
        hits = len(set(chosen) & set(self.key))
        other = WrongChoice("; ".join(chosen), *self.accepts, spans=spans)
        if not hits:
            return wrong(other)
        # What each option is worth was set in Moodle, and is not in the export.
        if hits == len(chosen):
            missing = tuple(option for option in self.key if option not in chosen)
            return cannot_tell(hits / len(self.key), OptionsMissing(missing, spans=spans))
        surplus = max(0, len(chosen) - len(self.key))
        return cannot_tell(max(0, hits - surplus) / len(self.key), other)


def read_listed(key: str, question: str) -> ListedCheck | None:
    options, separator = _options(question.strip())
    wanted, distinct = _items(key, separator), frozenset(options)
    # An option is there twice if the list was cut within `up; down` and `down; up`.
    if len(distinct) < len(options) or not set(wanted) < distinct:
        return None
    return ListedCheck(wanted, distinct, separator)


def _options(question: str) -> tuple[tuple[str, ...], str]:
    if found := _TO_MATCH.search(question):
        stems, choices = (_items(side, "; ") for side in found.groups())
        return tuple(f"{stem} -> {choice}" for stem in stems for choice in choices), "; "
    _, *lists = _LIST_OPENS.split(question)
    if not lists:
        return (), "; "
    separator = "\n; " if "\n; " in lists[-1] else "; "
    return _items(lists[-1], separator), separator


def _items(text: str, separator: str) -> tuple[str, ...]:
    return tuple(" ".join(item.split()) for item in text.split(separator))
