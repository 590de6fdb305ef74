"""Evidence from a judge: a language model that read the answer too."""

from collections.abc import Iterable

from fewmark_shared.evidence.base import Evidence


class JudgeMark(Evidence, frozen=True):
    score: float


class JudgeReason(Evidence, frozen=True):
    """In the judge's own words, which reach a student only if a marker passes them on."""

    private = True
    text: str


class JudgeSwayed(Evidence, frozen=True):
    """The judge gave the answer marks for an unrelated question too."""


class JudgeAddressed(Evidence, frozen=True):
    """The answer speaks of marking, in words that neither the question nor the key has."""


def reason(evidence: Iterable[Evidence]) -> str:
    """The judge's reasons for a mark, as a marker might pass them on. Empty if it gave none."""
    return " ".join(fact.text for fact in evidence if isinstance(fact, JudgeReason))
