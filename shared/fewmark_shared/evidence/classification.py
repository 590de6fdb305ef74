"""Evidence from classification."""

from typing import ClassVar

from fewmark_shared.evidence.base import Evidence


class ConceptFromColumn(Evidence, frozen=True):
    entity: str
    concept: str


class ConceptFromKnowledge(Evidence, frozen=True):
    entity: str
    concept: str


class ConceptFromContext(Evidence, frozen=True):
    """The knowledge base also gives the entity the concepts in `others`."""

    entity: str
    concept: str
    others: tuple[str, ...]


class ConceptProbed(Evidence, frozen=True):
    entity: str
    concept: str


class ConceptProbedApart(Evidence, frozen=True):
    """IPMT asks for the concept in a prompt of its own, which the label's prompt does not see."""

    prompt: str


class ConceptOfText(Evidence, frozen=True):
    """The row has a concept in its own column, but no entity."""

    concept: str


class FilledPrompt(Evidence, frozen=True):
    """What the model read, with its answers in brackets."""

    prompt: str


class LabelWords(Evidence, frozen=True):
    """Of the words that stand for the label, those that fitted the prompt best."""

    words: tuple[str, ...]


class TellingWords(Evidence, frozen=True):
    """The text's words that weighed most for the label against the runner-up."""

    label: str
    words: tuple[str, ...]


class QuickModel(Evidence, frozen=True):
    """The words settled it, and no language model read the text."""


class NearestExamples(Evidence, frozen=True):
    private: ClassVar[bool] = True

    ids: tuple[str, ...]
    texts: tuple[str, ...]


class LikeLabel(Evidence, frozen=True):
    """The label's own name and description fit the text better than any other label's."""

    label: str


class FitsLabel(Evidence, frozen=True):
    """Where a text may have several labels: this one is given for its meaning, not for a word."""

    label: str


class LikeOtherTexts(Evidence, frozen=True):
    """Of the text's `nearest` neighbours among those learnt from, `agreeing` had the label."""

    label: str
    agreeing: int
    nearest: int


class RunnerUp(Evidence, frozen=True):
    label: str


class Unreadable(Evidence, frozen=True):
    """Much of the text is in a language, a script or characters that the model does not know."""

    words: tuple[str, ...]


class NoContent(Evidence, frozen=True):
    """The text has only numbers, punctuation, greetings or words of a letter or two."""


class UnlikeAnyText(Evidence, frozen=True):
    """The text is far from even its nearest neighbours among those learnt from."""


class FarFromExamples(Evidence, frozen=True):
    """The text lies in a part of the batch that the labels' examples and names do not reach."""


class FitsNoLabel(Evidence, frozen=True):
    """It is likelier that none of the labels fits the text than that `nearest` does."""

    nearest: str


class InUnlistedGroup(Evidence, frozen=True):
    """The text is in a numbered group of like texts that fit no label, which `words` mark out.

    `likeness` is its cosine to the group's centre.
    """

    number: int
    words: tuple[str, ...]
    likeness: float


class UnsureLabels(Evidence, frozen=True):
    """Where a text may have several labels: those nearest to being given, or to being left out."""

    labels: tuple[str, ...]
