"""The contract between the worker and a way of grading or classifying.

A method's package offers `fit` and `load`. `fit` is seeded, and `Model.apply` is a pure
function of the artifact, one text, and what a judge has said of that text.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from fewmark_shared.judging import Prompt
from fewmark_shared.options import Options, Pretrained
from fewmark_shared.records import Human, Result, Subject, Text
from fewmark_worker.artifacts import Artifact, Checkpoints
from fewmark_worker.runtime.models import Models

T = TypeVar("T")
S = TypeVar("S", bound=Subject)
H = TypeVar("H", bound=Human)
R = TypeVar("R", bound=Result)
S_contra = TypeVar("S_contra", bound=Subject, contravariant=True)
R_co = TypeVar("R_co", bound=Result, covariant=True)


@dataclass(frozen=True)
class Sample(Generic[H]):
    id: str
    text: Text
    human: H


@dataclass(frozen=True)
class TrainingSet(Generic[S, H]):
    """What there is to learn from, for one question or one set of labels.

    `batch` is a bounded random sample of the distinct texts that no person has judged, each
    with its number of rows; `distinct` is how many there are in all. Neither it nor `samples`
    depends on the order of the input.
    """

    subject: S
    samples: Sequence[Sample[H]]
    batch: Mapping[Text, int]
    distinct: int
    copies: Mapping[Text, int] = field(default_factory=dict)
    """For the samples' texts, how many rows have each and no mark or label to learn from."""
    judged: Mapping[Text, str] = field(default_factory=dict)
    """A judge's labels for texts of the batch, and for samples' texts, which show its worth."""


@dataclass(frozen=True)
class Fitted(Generic[R]):
    """The outcome of one training set. Those that were learnt together share one artifact."""

    artifact: Artifact
    pretrained: Sequence[Pretrained]
    """The models that it stands on, with their revisions."""
    held_out: Mapping[str, R]
    """By sample id, what a model that had not seen the sample gave it. Evidence may be empty."""
    results: Mapping[Text, R] = field(default_factory=dict)
    """What `apply` gives for texts that the fit has already paid to encode."""
    picks: Sequence[Text] = ()
    """Texts of the batch that it leaves in review and are most worth marking, the best first."""


@dataclass(frozen=True)
class Context:
    """What a fit may use besides its training sets."""

    options: Options
    models: Models
    base: Mapping[str, Artifact] = field(default_factory=dict)
    """The artifacts of the base version, by subject id."""
    progress: Callable[[float], None] = lambda _share: None
    """Takes the share done, from 0 to 1. It raises once the job is cancelled."""
    checkpoints: Checkpoints | None = None
    knowledge: "Knowledge | None" = None
    replies: "Replies | None" = None
    is_regrade: bool = False
    exam_marks: Callable[[int], Sequence[tuple[Any, Sequence[Sample[Any]]]]] = lambda _most: ()
    """Up to so many of the exam's subjects, in this task or not, each with its samples."""
    peers: Callable[[int], Mapping[str, Artifact]] = lambda _most: {}
    """By id, up to so many of the exam's subjects that have marks, as its last job learnt them."""


Knowledge = Callable[[], Iterator[tuple[str, str]]]
"""Streams the (entity, concept) pairs of the knowledge base that `Options.knowledge` names."""


Replies = Callable[[Sequence[Prompt]], Sequence[str | None]]
"""Looks up what the judge that `Options.judge` names has said to each prompt. It asks nothing."""


def carried(earlier: Iterable[T], newer: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """A base version's samples, less those judged again since. `key` says which are the same."""
    judged = set(map(key, newer))
    return [sample for sample in earlier if key(sample) not in judged]


class Model(Protocol[S_contra, R_co]):
    def apply(self, subject: S_contra, texts: Sequence[Text]) -> Sequence[R_co]: ...


class Method(Protocol[S, H, R]):
    def fit(
        self, training_sets: Sequence[TrainingSet[S, H]], context: Context
    ) -> Sequence[Fitted[R]]: ...

    def load(self, artifact: Artifact, context: Context) -> Model[S, R]: ...


class JudgedMethod(Protocol):
    """A method that takes the setting `judge` offers this too."""

    def screen(
        self,
        training_set: TrainingSet[Any, Any],
        pages: Iterable[Sequence[Text]],
        learnt: Artifact | None,
        context: Context,
    ) -> Iterable[Prompt]:
        """What to ask, the most useful first, before the texts in `pages` are marked or labelled.

        They will be by what is already `learnt` or, without that, by a new fit.
        """
