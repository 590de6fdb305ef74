"""Evidence from what a printed key says beside its answers."""

from typing import ClassVar

from fewmark_shared.evidence.base import Evidence


class Refused(Evidence, frozen=True):
    """The key says not to accept this."""

    refused: str


class MethodMarks(Evidence, frozen=True):
    steps: tuple[str, ...]


class FollowedThrough(Evidence, frozen=True):
    pass


class ReasonsUnmarked(Evidence, frozen=True):
    """The question asks why, and the key has only a closed answer."""


class WorkingUnmarked(Evidence, frozen=True):
    """Many marks hang on the result, and the working for it could not be checked."""


class PointMark(Evidence, frozen=True):
    """What one of the points that were found in a printed key earned."""

    score: float
    max_score: float


class PointsInDoubt(Evidence, frozen=True):
    """The other points are settled."""

    names: tuple[str, ...]


class MarksShared(Evidence, frozen=True):
    pass


class KeySuspected(Evidence, frozen=True):
    """Most of the class gives this result, and no person has confirmed that it is wrong."""

    private: ClassVar[bool] = True
    result: str
