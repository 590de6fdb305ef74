"""Choose the answers most worth marking."""

from fewmark_shared.records import HumanMark, Question, Text
from fewmark_worker.grading.gaussian.base import BaseVersion
from fewmark_worker.grading.gaussian.choosing.picking import candidates, pick
from fewmark_worker.grading.gaussian.fitting import by_points, fit_state
from fewmark_worker.grading.gaussian.forecaster import Forecaster
from fewmark_worker.grading.screening import screen
from fewmark_worker.method import Context, TrainingSet


def suggest(
    training_set: TrainingSet[Question, HumanMark], count: int, context: Context
) -> list[Text]:
    """Best first."""
    base = BaseVersion(context.base)
    trainer, _ = screen(by_points(training_set, base, context)[0])
    if not (rows := candidates(trainer, dict(sorted(training_set.batch.items())))):
        return []
    state = fit_state(trainer, base.fit(trainer), context)
    return pick(Forecaster(state, trainer.parser), trainer.parser, rows, count)
