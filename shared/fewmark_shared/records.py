"""The things that users hand in and get back, as every part of fewmark passes them around.

Each kind of work has a subject, a human record and a result. Kinds offer the same attributes and
methods, so other code need not ask which it holds.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar, Literal

from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.evidence import AnyEvidence
from fewmark_shared.explanations import plain
from fewmark_shared.methods import ModelKind

_ROUNDING = 1e-6
NO_LABEL = "(none)"
"""How the empty label is written where an empty cell would mean that no one has answered."""
BETWEEN_LABELS = "|"
_CATCH_ALLS = {
    *("other", "others", "misc", "miscellaneous", "unknown", "out of scope", "something else"),
    *("none", "none of these", "none of the above", "其他", "其它", "其他类", "其余", "无", "未知"),
}


class Tolerance(Struct, frozen=True):
    """How far a number may be from the reference's: `amount` itself, or that share of it."""

    amount: float
    relative: bool = False


class Point(Struct, frozen=True):
    """One marking point. A question with a single row has one, whose name may be empty."""

    name: str
    references: tuple[str, ...]
    max_score: float
    step: float | None = None
    tolerance: Tolerance | None = None


class Question(Struct, frozen=True, tag=True):
    kind: ClassVar[ModelKind] = "grading"
    id: str
    text: str
    points: tuple[Point, ...]

    @property
    def max_score(self) -> float:
        return round(sum(point.max_score for point in self.points), 9)

    @property
    def references(self) -> tuple[str, ...]:
        return tuple(reference for point in self.points for reference in point.references)

    @property
    def key(self) -> str:
        """Its references as one text, as a marker is shown them."""
        if len(self.points) == 1:
            return "\n".join(self.references)
        return "\n".join(
            f"[{point.name}: {point.max_score:g}] {' | '.join(point.references)}"
            for point in self.points
        )

    def validated(self, human: "Human") -> "Human":
        """A ValueError says why no one can give this question that mark."""
        if not isinstance(human, HumanMark) or len(human.points) not in (0, len(self.points)):
            raise ValueError("a mark is needed, for the whole question or for each of its points")
        for point, mark in zip(self.points, human.points, strict=False):
            within(mark or 0, point.max_score)
        score = within(human.score, self.max_score)
        return replace(human, score=self.total(human.points, score) if human.points else score)

    def total(self, marks: tuple[float | None, ...], stated: float | None) -> float:
        """Of marks by point. A ValueError says why they give none, or not the one stated."""
        least = round(sum(mark or 0 for mark in marks), 9)
        unmarked = [p for p, mark in zip(self.points, marks, strict=True) if mark is None]
        if stated is None and unmarked:
            name = unmarked[0].name
            raise ValueError(f"the point {name!r} has no mark. Mark it, or give the total")
        most = least + sum(point.max_score for point in unmarked)
        if stated is not None and not least - _ROUNDING <= stated <= most + _ROUNDING:
            sums = f"the marks by point add up to {plain(least)}"
            raise ValueError(f"the mark is {plain(stated)}, but {sums}")
        return least if stated is None else stated

    def is_right(self, human: "Human", result: "Result | Human") -> bool:
        return agrees(float(result.value), float(human.value), self.max_score)

    def change_since(self, before: "Subject") -> str | None:
        if [p.references for p in before.points] != [p.references for p in self.points]:
            return f"the reference of question {self.id!r} has changed"
        changed = f"the text or the marks of question {self.id!r} have changed"
        return None if before == self else changed


class Label(Struct, frozen=True):
    name: str
    words: tuple[str, ...] = ()
    description: str = ""


class LabelSet(Struct, frozen=True, tag=True, dict=True):
    """To a classification job what a question is to a grading job. Its id is always empty.

    A text that fits none of the labels has the empty one. With `multi_label`, one that fits several
    has their names, sorted and joined.
    """

    kind: ClassVar[ModelKind] = "classification"
    text: ClassVar[str] = ""
    points: ClassVar[tuple[Point, ...]] = ()
    references: ClassVar[tuple[str, ...]] = ()
    max_score: ClassVar[None] = None
    labels: tuple[Label, ...]
    id: str = ""
    multi_label: bool = False

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(label.name for label in self.labels)

    @cached_property
    def catch_all(self) -> str:
        """What a text that fits no label gets: one such as `other`, or else the empty one.

        Beside a single label, `other` is a label like any.
        """
        names = (label.name for label in self.labels)
        named = (name for name in names if name.replace("_", " ").casefold() in _CATCH_ALLS)
        return next(named, "") if len(self.labels) > 2 else ""

    def split(self, label: str) -> list[str]:
        """The names in a text's label."""
        return list(filter(None, label.split(BETWEEN_LABELS) if self.multi_label else [label]))

    @staticmethod
    def join(names: Iterable[str]) -> str:
        return BETWEEN_LABELS.join(sorted(set(names)))

    def validated(self, human: "Human") -> "Human":
        if not isinstance(human, HumanLabel):
            raise ValueError("a label is needed, not a mark")
        names = self.split(human.label)
        if unknown := set(names) - self.names:
            raise ValueError(f"{min(unknown)!r} is not one of the labels")
        return replace(human, label=self.join(names) or self.catch_all)

    def is_right(self, human: "Human", result: "Result | Human") -> bool:
        return result.value == human.value

    def change_since(self, before: "Subject") -> str | None:
        if not isinstance(before, LabelSet) or set(before.labels) != set(self.labels):
            return "the labels have changed"
        same = before.multi_label == self.multi_label
        return None if same else "whether a text may have several labels has changed"


Subject = Question | LabelSet


class Text(Struct, frozen=True, order=True):
    """All that a model sees of a row. Only texts to classify have an entity or a concept."""

    text: str
    entity: str = ""
    concept: str = ""


class _Scored(Struct, frozen=True):
    score: float

    @property
    def value(self) -> float:
        return self.score


class _Labelled(Struct, frozen=True):
    points: ClassVar[tuple[float, ...]] = ()
    label: str

    @property
    def value(self) -> str:
        return self.label


class HumanMark(_Scored, frozen=True, tag=True):
    """`points` is empty, or holds a mark or None for each of the question's points."""

    points: tuple[float | None, ...] = ()
    marker: str = ""
    this_student_only: bool = False
    """It stands on its own row, and teaches nothing about any other."""
    comment: str = ""
    """The marker's words for the student."""


class HumanLabel(_Labelled, frozen=True, tag=True):
    marker: ClassVar[str] = ""
    this_student_only: ClassVar[bool] = False
    comment: ClassVar[str] = ""


Human = HumanMark | HumanLabel
Act = Literal["mark", "change", "decide", "withdraw", "convert"]
"""An independent mark; a change to one that was shown; a lead's decision; a withdrawal; or an
earlier mark fitted to a changed question."""
Awaited = Literal["second", "third"]
"""The mark that a row needs: a second, under double marking, or a third, to end a dispute."""


class Row(Struct, frozen=True):
    """An answer or a text to classify. `cells` are its other columns, which pass through."""

    id: str
    subject_id: str
    text: Text
    human: Human | None = None
    student_id: str = ""
    attempt: str = ""
    cells: tuple[str, ...] = ()
    exported_zero: bool = False
    """A quiz export showed 0, which may be a person's mark. Any higher one is for review."""

    def bare(self) -> "Row":
        """Without the columns that say whose it is, or a comment: a model has no need of them."""
        human = self.human
        if isinstance(human, HumanMark):
            human = replace(human, comment="")
        return Row(self.id, self.subject_id, self.text, human)


class Mark(_Scored, frozen=True, tag=True):
    """The machine's mark. `points` is empty unless the question has several."""

    confidence: float
    review: bool
    evidence: tuple[AnyEvidence, ...]
    points: tuple[float, ...] = ()


class Labelling(_Labelled, frozen=True, tag=True):
    """The machine's label, with the entity and concept that counted, if any did."""

    confidence: float
    review: bool
    evidence: tuple[AnyEvidence, ...]
    entity: str = ""
    concept: str = ""


Result = Mark | Labelling


def as_text(value: float | str) -> str:
    """A mark or a label, as people read it."""
    return (value or NO_LABEL) if isinstance(value, str) else plain(value)


def within(mark: float, maximum: float) -> float:
    """The mark, less any excess that is only rounding. A ValueError says what is wrong."""
    if not 0 <= mark <= maximum + _ROUNDING:
        cause = "below 0" if mark < 0 else f"above the maximum of {plain(maximum)}"
        raise ValueError(f"{plain(mark)} is {cause}")
    return min(mark, maximum)


def agrees(score: float, human_score: float, max_score: float) -> bool:
    """A mark is right when it is within a tenth of the maximum of the human mark."""
    return abs(score - human_score) <= max_score / 10 + 1e-9
