"""Evidence that any method, or the worker itself, can give."""

from fewmark_shared.evidence.base import Evidence


class Blank(Evidence, frozen=True):
    pass


class Cut(Evidence, frozen=True):
    """The text was longer than the model reads."""


class AwaitsSecondMark(Evidence, frozen=True):
    """One person has marked a row that is to be marked twice."""


class Disputed(Evidence, frozen=True):
    """People's marks for the row differ by more than the exam allows."""


class Flagged(Evidence, frozen=True):
    """A marker has passed the row to the lead. No result stores this."""


class ExportedZero(Evidence, frozen=True):
    """The mark is above a 0 in the quiz export that may be a person's. No result stores this."""


class Unprocessable(Evidence, frozen=True):
    """The row crashed or hung the model."""

    cause: str
