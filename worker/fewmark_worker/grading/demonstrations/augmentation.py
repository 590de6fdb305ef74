"""Section 2.1: turn marked samples into examples, and add negatives made by rule."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.records import Point, Question
from fewmark_worker.arithmetic import negatives
from fewmark_worker.grading.demonstrations import constants
from fewmark_worker.grading.demonstrations.labels import LabelToken, Scale
from fewmark_worker.grading.samples import MarkedAnswer


class Example(Struct, frozen=True):
    """An answer x with a point's reference r and its mark y."""

    question: str
    sample: str
    reference: str
    answer: str
    score: float
    max_score: float
    labels: tuple[LabelToken, ...]
    """Those that the point allows."""
    label: LabelToken | None
    """None where the point's mark is only estimated, which rules out use as a demonstration."""
    target: tuple[float, ...]
    weight: float = 1.0
    altered: bool = False


def reference_of(question: Question, point: Point) -> str:
    """r in the prompt. The question stands in where there is no reference."""
    return "\n".join(filter(str.strip, point.references)) or f"{question.text} {point.name}"


def augmented(
    question: Question, scales: Sequence[Scale], samples: Sequence[MarkedAnswer], seed: int
) -> Iterator[Example]:
    """An example for each sample and point, and negatives from each that has full marks."""
    for sample in samples:
        marks = marks_by_point(question, sample)
        for point, scale, (mark, known) in zip(question.points, scales, marks, strict=True):
            example = Example(
                question=question.id,
                sample=sample.id,
                reference=reference_of(question, point),
                answer=sample.text,
                score=mark,
                max_score=point.max_score,
                labels=scale.labels,
                label=scale.label(mark) if known else None,
                target=scale.target(mark),
                weight=scale.weight(mark),
            )
            yield example
            if example.label == LabelToken.YES:
                yield from _negatives(example, seed)


def marks_by_point(question: Question, sample: MarkedAnswer) -> list[tuple[float, bool]]:
    """Each point's mark, and whether it is known. Unmarked points share what is left over."""
    given = sample.points or (None,) * len(question.points)
    pairs = list(zip(question.points, given, strict=True))
    unmarked = [point.max_score for point, mark in pairs if mark is None]
    left = sample.score - sum(mark or 0.0 for mark in given)
    share = min(max(round(left / (sum(unmarked) or 1), 12), 0.0), 1.0)
    known = len(unmarked) == 1 or share in (0, 1)
    return [
        (round(share * point.max_score, 9), known) if mark is None else (mark, True)
        for point, mark in pairs
    ]


def _negatives(right: Example, seed: int) -> Iterator[Example]:
    """Wrong working loses marks, but no rule says how many: the other labels share the target."""
    lower = right.labels[:-1]
    target = tuple((label in lower) / len(lower) for label in LabelToken)
    wrong = replace(right, score=0.0, label=LabelToken.NO, target=target, altered=True)
    for answer in negatives(right.answer, constants.NEGATIVES, seed):
        yield replace(wrong, answer=answer, weight=right.weight * constants.NEGATIVE_WEIGHT)
