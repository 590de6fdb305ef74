"""Evidence from the default grader, and from the policy that every grader is under."""

from typing import ClassVar

from fewmark_shared.evidence.base import Evidence


class LikeSamples(Evidence, frozen=True):
    """The marked samples nearest to the answer, nearest first, and their marks."""

    private: ClassVar[bool] = True
    ids: tuple[str, ...]
    scores: tuple[float, ...]


class SameAsSample(Evidence, frozen=True):
    """A person has marked a copy of this answer."""

    private: ClassVar[bool] = True
    id: str
    score: float


class MarkersDisagree(Evidence, frozen=True):
    """Copies of this answer were given different marks."""

    private: ClassVar[bool] = True


class SampleContradicted(Evidence, frozen=True):
    """A person's mark for a copy of this answer goes against the key, the rules or other marks."""

    private: ClassVar[bool] = True
    id: str
    score: float


class LikeContradictedSample(Evidence, frozen=True):
    """The answer is nearly a copy of a sample whose mark is contradicted."""

    private: ClassVar[bool] = True
    id: str
    score: float


class WordedLikeSample(Evidence, frozen=True):
    """But for words that carry no meaning, the answer is a sample that has another mark."""

    private: ClassVar[bool] = True
    id: str
    score: float


class SampleAgainstRules(Evidence, frozen=True):
    """One sample of this kind of answer is marked otherwise than the rules would."""

    private: ClassVar[bool] = True


class RulesDisagree(Evidence, frozen=True):
    """The scorer's mark is not the one that the rules give, and the markers follow the rules."""

    score: float


class Attachment(Evidence, frozen=True):
    """The answer points to a file or a picture."""


class Garbled(Evidence, frozen=True):
    """The answer or the key has characters that may come of a wrong encoding."""


class SameAsReference(Evidence, frozen=True):
    """The answer is a reference, word for word."""


class PointMet(Evidence, frozen=True):
    pass


class EarnedBy(Evidence, frozen=True):
    """The sentence, or the part, of the answer that earned a point's marks."""

    quote: str


class PointPartlyMet(Evidence, frozen=True):
    expected: str


class PointMissed(Evidence, frozen=True):
    """`expected` is the point's first reference."""

    expected: str


class LikeMarkedAnswers(Evidence, frozen=True):
    """There is no reference, so the mark is the one that people give to such answers."""

    score: float


class SharesWithReference(Evidence, frozen=True):
    """Key words of the reference that the answer has."""

    private: ClassVar[bool] = True
    words: tuple[str, ...]


class LacksFromReference(Evidence, frozen=True):
    """Key words of the reference that the answer lacks."""

    private: ClassVar[bool] = True
    words: tuple[str, ...]


class NoAttempt(Evidence, frozen=True):
    """Only a dash, a heading or an admission of not knowing."""


class CopiesQuestion(Evidence, frozen=True):
    """The answer adds little or nothing to the question's own words."""


class KeywordList(Evidence, frozen=True):
    """Words without a sentence, where credited answers have one."""


class Padded(Evidence, frozen=True):
    """Far longer or more repetitive than any credited answer."""


class Plea(Evidence, frozen=True):
    """The answer addresses the marker."""


class BareNumber(Evidence, frozen=True):
    """Numbers alone, where the reference and all credited answers use words."""


class DiffersInDetail(Evidence, frozen=True):
    """Nearly a copy of a right answer, but for a negation or a number."""


class WordReplaced(Evidence, frozen=True):
    """It has `written` where right answers have `expected`, and no sample shows that this is fine.

    `expected` may be a sample's word.
    """

    private: ClassVar[bool] = True
    written: str
    expected: str


class Unprecedented(Evidence, frozen=True):
    """Little of what it says is in any answer that is known to earn this mark."""


class NothingToLearnFrom(Evidence, frozen=True):
    """The question has neither a reference nor a marked sample."""


class NoSamples(Evidence, frozen=True):
    """The mark is a guess from likeness to the reference."""


class FewSamples(Evidence, frozen=True):
    """Too few different answers have been marked to trust what they teach."""

    count: int


class ReasoningUnmarked(Evidence, frozen=True):
    """The class explains its results, and too few samples show how explanations are marked."""


class OneMarkOnly(Evidence, frozen=True):
    """The samples show nothing of what earns any other mark."""


class Unsure(Evidence, frozen=True):
    """The confidence is below the version's threshold."""
