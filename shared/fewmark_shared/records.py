"""The things that users hand in and get back, as every part of fewmark passes them around."""

from msgspec import Struct

from fewmark_shared.evidence import AnyEvidence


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
    id: str
    text: str
    points: tuple[Point, ...]

    @property
    def max_score(self) -> float:
        return round(sum(point.max_score for point in self.points), 9)


class Label(Struct, frozen=True):
    name: str
    words: tuple[str, ...] = ()
    description: str = ""


class LabelSet(Struct, frozen=True, tag=True):
    """To a classification job what a question is to a grading job. Its id is always empty."""

    labels: tuple[Label, ...]
    id: str = ""


Subject = Question | LabelSet


class Text(Struct, frozen=True, order=True):
    """All that a model sees of a row. Only texts to classify have an entity or a concept."""

    text: str
    entity: str = ""
    concept: str = ""


class HumanMark(Struct, frozen=True, tag=True):
    """`points` is empty, or holds a mark or None for each of the question's points."""

    score: float
    points: tuple[float | None, ...] = ()
    marker: str = ""
    this_student_only: bool = False
    """It stands on its own row, and teaches nothing about any other."""


class HumanLabel(Struct, frozen=True, tag=True):
    label: str


Human = HumanMark | HumanLabel


class Row(Struct, frozen=True):
    """An answer or a text to classify. `cells` are its other columns, which pass through."""

    id: str
    subject_id: str
    text: Text
    human: Human | None = None
    student_id: str = ""
    attempt: str = ""
    cells: tuple[str, ...] = ()

    def bare(self) -> "Row":
        """Without the columns that say whose it is, which a model has no need to keep."""
        return Row(self.id, self.subject_id, self.text, self.human)


class Mark(Struct, frozen=True, tag=True):
    """The machine's mark. `points` is empty unless the question has several."""

    score: float
    confidence: float
    review: bool
    evidence: tuple[AnyEvidence, ...]
    points: tuple[float, ...] = ()


class Labelling(Struct, frozen=True, tag=True):
    """The machine's label, with the entity and concept that counted, if any did."""

    label: str
    confidence: float
    review: bool
    evidence: tuple[AnyEvidence, ...]
    entity: str = ""
    concept: str = ""


Result = Mark | Labelling


def agrees(score: float, human_score: float, max_score: float) -> bool:
    """A mark is right when it is within a tenth of the maximum of the human mark."""
    return abs(score - human_score) <= max_score / 10 + 1e-9
