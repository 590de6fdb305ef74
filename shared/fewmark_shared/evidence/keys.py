"""Evidence from what a printed key says beside its answers."""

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
