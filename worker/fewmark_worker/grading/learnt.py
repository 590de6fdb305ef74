"""All that is learnt of one question, and its form as an artifact."""

from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fewmark_shared.errors import ModelError
from fewmark_shared.language import Language
from fewmark_shared.records import Question
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.decision import Cohort
from fewmark_worker.grading.features import Meaning, Profile
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import Precedents
from fewmark_worker.grading.process import Posterior
from fewmark_worker.grading.samples import Marked
from fewmark_worker.text.forms import copy_key


class Taught(Struct, frozen=True):
    """What marks say of the signals' weights, as a Gaussian's natural parameters: they add up."""

    pull: Floats
    precision: Floats


class Study(Struct, frozen=True):
    """What a `Forecaster` is rebuilt from. The tuples have an item for each point."""

    profile: Profile
    meaning: Meaning
    phrasing: Phrasing
    weights: tuple[Floats, ...]
    cheap: tuple[Posterior, ...]
    full: tuple[Posterior, ...]
    cohorts: tuple[Cohort, ...]
    cascade: bool
    taught: Taught


class Learnt(Struct, frozen=True):
    """`levels` has a row for each of the first of `marked`, those that were studied, and a column
    for each point. There is no `study` where the rules alone will do.
    """

    question: Question
    language: Language
    marked: tuple[Marked, ...]
    scales: tuple[Floats, ...]
    levels: Integers
    study: Study | None
    max_error: float
    argued: bool = False
    threshold: float = 1.0
    contradicted: tuple[Marked, ...] = ()

    @property
    def studied(self) -> tuple[Marked, ...]:
        return self.marked[: len(self.levels)]

    @property
    def every_sample(self) -> list[Marked]:
        """One for each distinct answer that people marked, whether it was learnt from or not."""
        learnt_from = {copy_key(marked.text) for marked in self.marked}
        set_aside = {copy_key(marked.text): marked for marked in reversed(self.contradicted)}
        return [*self.marked, *(m for key, m in set_aside.items() if key not in learnt_from)]

    @property
    def precedents(self) -> Precedents:
        phrasing = self.study.phrasing if self.study else Phrasing()
        samples = self.marked, self.levels, self.contradicted
        return Precedents(self.question, self.scales, *samples, phrasing, self.argued)


def pack(learnt: Learnt) -> Artifact:
    """In the JSON, each array's place holds its name."""
    arrays: dict[str, NDArray[Any]] = {}

    def set_aside(array: NDArray[Any]) -> str:
        arrays[name := str(len(arrays))] = np.ascontiguousarray(array)
        return name

    meta = msgspec.json.encode(learnt, enc_hook=set_aside, order="deterministic")
    return Artifact(meta, arrays)


def unpack(artifact: Artifact) -> Learnt:
    try:
        return msgspec.json.decode(
            artifact.meta, type=Learnt, dec_hook=lambda _, name: artifact.arrays[name]
        )
    except msgspec.DecodeError as error:
        raise ModelError("this version was not made by the default grader") from error
