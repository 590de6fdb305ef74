"""Decide whether a rubric's points are marked by their own sentences, or by the whole answer."""

from fewmark_shared.options import Options
from fewmark_worker.grading import constants
from fewmark_worker.grading.gaussian.semantic import encoder_for
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.grading.sentences import SentenceMatching


def with_sentences(trainer: Trainer, options: Options) -> Trainer:
    """By sentences, unless the samples are clearly better foreseen whole, as for style or tone."""
    parser, points = trainer.parser, trainer.question.points
    if len(points) < 2 or parser.key.has_parts or not any(parser.key.prose):
        return trainer
    if not trainer.question.references:
        return trainer

    def matched(*, learnt_from: bool) -> Trainer:
        matching = SentenceMatching(encoder_for(parser, options), learnt_from)
        return Trainer(
            trainer.training_set, trainer.marked, parser.matching(matching), trainer.seed
        )

    apart, whole = matched(learnt_from=True), matched(learnt_from=False)
    if len(trainer.samples) < constants.FEWEST_SAMPLES:
        return apart
    gain = whole.fit().loo_log_likelihood() - apart.fit().loo_log_likelihood()
    return whole if gain > constants.WHOLE_MARGIN else apart
