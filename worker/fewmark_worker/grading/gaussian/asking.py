"""Choose the answers that a judge is asked about."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fewmark_shared.judging import MarkPrompt
from fewmark_shared.records import HumanMark, Question, Text
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.gaussian.fitting import fit
from fewmark_worker.grading.gaussian.grader import load
from fewmark_worker.grading.gaussian.judging import constants
from fewmark_worker.grading.gaussian.judging.vocabulary import Vocabulary
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.method import Context, TrainingSet


def screen(
    training_set: TrainingSet[Question, HumanMark],
    pages: Iterable[Sequence[Text]],
    learnt: Artifact | None,
    context: Context,
) -> Iterator[MarkPrompt]:
    """The samples, which show how good the judge is, then what the grader alone is not sure of.

    Only the points that the checks leave open are asked about.
    """
    alone = replace(context, replies=None, progress=lambda _share: None)
    artifact = learnt or fit([training_set], alone)[0].artifact
    state, grader = GraderState.of(artifact), load(artifact, alone)
    sure = 1 - state.max_error * constants.SURE_ALONE
    vocabulary = state.judge.vocabulary if state.judge else Vocabulary.of(training_set)

    def prompts(texts: Sequence[str]) -> Iterator[MarkPrompt]:
        for text, points in zip(texts, grader.open_points(texts), strict=True):
            excerpt = vocabulary.excerpt(text) or ""
            yield from (MarkPrompt.of(state.question, point, text, excerpt) for point in points)

    if not learnt:
        yield from prompts([sample.text for sample in state.studied[: constants.MOST_SAMPLES]])
    for page in pages:
        marks = zip(page, grader.apply(training_set.subject, page), strict=True)
        yield from prompts([t.text for t, mark in marks if mark.review or mark.confidence < sure])
