"""Give each part of a key its piece of an answer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from fewmark_shared.evidence import Span
from fewmark_shared.evidence.grading import NoAttempt
from fewmark_shared.records import Question
from fewmark_worker.arithmetic import Number
from fewmark_worker.checks.base import wrong
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.keys.checker import Checker
from fewmark_worker.keys.labels import Series, numbers_in, pieces
from fewmark_worker.keys.points import asked_parts, parts_of
from fewmark_worker.text.attempts import is_no_attempt

Path = tuple[tuple[Series, int], ...]
"""A part, by its number at each depth."""


class AnswerKey:
    """Reads a question's points once. Those named `(1)` or `(a)(ii)` belong to that part."""

    def __init__(self, question: Question, *, by_part: bool = True) -> None:
        self.question = question
        paths = [numbers_in(point.name) for point in question.points]
        self._places: dict[Path, list[int]] = defaultdict(list)
        if not (by_part and all(paths) and len(set(paths)) > 1):
            paths = [()] * len(paths)
        for place, path in enumerate(paths):
            self._places[path].append(place)
        self._checkers = {
            path: Checker(_asked(question.text, path), [question.points[p] for p in places])
            for path, places in self._places.items()
        }
        self.has_parts = len(self._places) > 1
        self.prose = [checker.prose[own] for checker, own in self.by_point()]
        """For each point, whether some answers can only be judged by a learnt model."""

    def by_point(self) -> list[tuple[Checker, int]]:
        """Each point's checker, and its place there."""
        found = {
            place: (self._checkers[path], own)
            for path, places in self._places.items()
            for own, place in enumerate(places)
        }
        return [found[place] for place in sorted(found)]

    def judge(self, text: str) -> tuple[CheckResult, ...]:
        """One result for each point."""
        spans = self.split(text)
        results = dict(self._by_part(text, spans) if spans else enumerate(self._unsplit(text)))
        if len(results) == 1:
            return (results[0],)
        return tuple(
            _placed(results[place], 0, point=point.name)
            for place, point in enumerate(self.question.points)
        )

    def tells_apart(self, one: str, other: str) -> bool:
        """Two options may differ only in a capital or a full stop, which a check is sure of."""
        pairs = zip(self.judge(one), self.judge(other), strict=True) if one != other else ()
        sure = (pair for pair in pairs if not any(c.prose or c.needs_review for c in pair))
        return any(a.share != b.share for a, b in sure)

    def pieces(self, text: str) -> list[str]:
        """For each point, the text of its part: empty if that was skipped, or else all of it."""
        spans = self.split(text)
        paths = {place: path for path, places in self._places.items() for place in places}
        return [text[slice(*spans.get(paths[p], (0, 0)))] if spans else text for p in sorted(paths)]

    def split(self, text: str) -> dict[Path, Span] | None:
        """By the answer's own labels or, for choices and terms, a line or an item a part."""
        paths = list(self._places)
        if len(paths) == 1:
            return None
        # Where the key's answers are such as ①③, those are no labels.
        circled = any(map(_CIRCLED.search, self.question.references))
        plain = _CIRCLED.sub("#", text) if circled else text
        if labelled := dict(_pieces(plain, (0, len(text)), paths, 0)):
            return labelled
        if any(any(checker.checks) for checker in self._checkers.values()):
            for separator in _SEPARATORS:
                items = list(separator.finditer(text))
                if len(items) == len(paths) and not any(_BROKEN.search(i[0]) for i in items):
                    return dict(zip(paths, (item.span() for item in items), strict=True))
            choices = all(re.fullmatch("[A-H]", key) for key in self.question.references)
            if choices and re.fullmatch(rf"[A-Ha-h]{{{len(paths)}}}", text):
                return {path: (at, at + 1) for at, path in enumerate(paths)}
        return None

    def _unsplit(self, text: str) -> list[CheckResult]:
        """A number finds its own part, but a letter or a term may be meant for any."""
        results = self._whole.judge(text, {})
        if not self.has_parts or is_no_attempt(text):
            return results
        return [
            result._replace(doubt=True) if checks and not result.prose else result
            for result, checks in zip(results, self._whole.checks, strict=True)
        ]

    @cached_property
    def _whole(self) -> Checker:
        """For an answer that cannot be split, in which each number must find its point."""
        return self._checkers.get(()) or Checker(self.question.text, self.question.points)

    def _by_part(self, text: str, spans: dict[Path, Span]) -> Iterator[tuple[int, CheckResult]]:
        carried: dict[Number, Number] = {}
        anywhere = self._whole.judge(text, {}) if self._places.keys() - spans else []
        for path, places in self._places.items():
            if path not in spans:
                yield from zip(places, self._skipped(anywhere, spans, places), strict=True)
                continue
            start, end = spans[path]
            if is_no_attempt(text[start:end]):
                results = [wrong(NoAttempt())] * len(places)
            else:
                results = self._checkers[path].judge(text[start:end], carried)
            yield from zip(places, (_placed(result, start) for result in results), strict=True)

    def _skipped(
        self, anywhere: Sequence[CheckResult], spans: dict[Path, Span], places: Sequence[int]
    ) -> list[CheckResult]:
        """With no label of its own, a part may yet be answered under the one before."""
        results = [anywhere[place] for place in places]
        before = [path for path in spans if self._places[path][0] < places[0]]
        wordy = bool(before) and any(self._checkers[max(before)].prose)
        return [
            result._replace(doubt=not result.prose)
            if result.findings.right_result or (result.prose and wordy)
            else wrong(NoAttempt())
            for result in results
        ]


_CIRCLED = re.compile("[①-⑳]")
_BROKEN = re.compile(r"^[+=×÷*/]|[-+=×÷*/]$")
_SEPARATORS = tuple(
    re.compile(rf"[^{marks}\s][^{marks}]*")
    for marks in ("\n", "\n;；", "\n;；,，、", r"\s;；,，、")
)


def _pieces(
    text: str, span: Span, paths: Sequence[Path], depth: int
) -> Iterator[tuple[Path, Span]]:
    start, end = span
    series, count = paths[0][depth][0], max(path[depth][1] for path in paths)
    for number, (first, last) in (pieces(text[start:end], series, count) or {}).items():
        own, inner = (
            [path for path in paths if path[depth][1] == number],
            (start + first, start + last),
        )
        if len(own) > 1 and all(len(path) > depth + 1 for path in own):
            yield from list(_pieces(text, inner, own, depth + 1)) or [(path, inner) for path in own]
        else:
            yield from ((path, inner) for path in own)


def _asked(question: str, path: Path) -> str:
    """The question without its other parts. An instruction in brackets at its end is for all."""
    instruction = re.search(r"(?<=[。.?？])\s*[(（][^()（）]{4,}[)）]\s*$", question)
    closing = instruction[0] if instruction and path else ""
    text, kept = question.removesuffix(closing), ""
    for depth, (_, number) in enumerate(path):
        stem, parts = parts_of(text) if depth else asked_parts(text)
        if number > len(parts):
            break
        kept, text = f"{kept}{stem}\n", parts[number - 1][1]
    return kept + text + closing


def _placed(result: CheckResult, offset: int, **fields: str) -> CheckResult:
    evidence = (
        replace(fact, spans=tuple((a + offset, b + offset) for a, b in fact.spans), **fields)
        for fact in result.evidence
    )
    return result._replace(evidence=tuple(evidence))
