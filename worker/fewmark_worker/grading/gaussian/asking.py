"""Choose the answers that a judge is asked about."""

from collections.abc import Iterable, Iterator, Sequence

from fewmark_shared.judging import MarkPrompt
from fewmark_shared.records import HumanMark, Question, Text
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.gaussian.base import BaseVersion
from fewmark_worker.grading.gaussian.fitting import by_points
from fewmark_worker.method import Context, TrainingSet


def screen(
    training_set: TrainingSet[Question, HumanMark],
    pages: Iterable[Sequence[Text]],
    learnt: Artifact | None,
    context: Context,
) -> Iterator[MarkPrompt]:
    """The samples, and then the other answers, on each point that the checks leave open."""
    trainer, _ = by_points(training_set, BaseVersion(context.base), context)
    samples = [] if learnt else trainer.samples
    for text in (*samples, *(each.text for page in pages for each in page)):
        for point, check in enumerate(trainer.parser.judge(text) if text.strip() else ()):
            if check.prose or check.needs_review:
                yield MarkPrompt.of(trainer.question, point, text)
