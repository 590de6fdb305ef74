"""How a key was understood. The worker's code writes these, and `fewmark check` shows them."""

from msgspec import Struct

from fewmark_shared.evidence import AnyEvidence
from fewmark_shared.language import Language
from fewmark_shared.records import Tolerance


class PointDescription(Struct, frozen=True, kw_only=True):
    name: str
    max_score: float
    kinds: tuple[str, ...]
    """Such as `amount`, `choice` or `expression`. With `prose`, a learnt model has a part."""
    accepted: tuple[str, ...]
    results: tuple[str, ...]
    """The amounts that are taken as its results, and not as working."""
    refused: tuple[str, ...]
    ignored: tuple[str, ...]
    demands: tuple[str, ...]
    """The forms that are enforced, such as `factorised`."""
    tolerance: Tolerance | None
    method_marks: tuple[tuple[str, float], ...]
    """Each step that earns marks by itself, and how many."""
    follows_through: bool
    unread: tuple[str, ...]
    """Words of the key that keep the arithmetic from deciding."""
    unsettled: tuple[AnyEvidence, ...]
    """What a check says of the key's own answer, if that would not get full marks automatically."""


class CommonAnswer(Struct, frozen=True):
    text: str
    count: int
    undecided: bool
    evidence: tuple[AnyEvidence, ...]


class Trial(Struct, frozen=True, kw_only=True):
    """What a key's checks alone make of a class's answers, in numbers of rows."""

    full_marks: int
    fewer_marks: int
    undecided: int
    """For the learnt model or a person."""
    blank: int
    untried: int
    """The rarest answers of a large class."""
    commonest: tuple[CommonAnswer, ...]
    """Of those that do not get full marks, where an answer that the key lacks will show."""


class KeyDescription(Struct, frozen=True, kw_only=True):
    question_id: str
    language: Language
    max_score: float
    marks_shared: bool
    """The key does not print the marks of all its points."""
    points: tuple[PointDescription, ...]
    trial: Trial | None = None
    proposal: str = ""
    """A judge's rewording of a loose key as points. It counts once a person makes it the key."""

    @property
    def is_loose(self) -> bool:
        """One piece of prose for several marks, or parts whose marks had to be guessed."""
        point, *others = self.points
        is_prose = not others and point.kinds == ("prose",) and bool(point.accepted)
        return self.marks_shared or (is_prose and self.max_score > 1)
