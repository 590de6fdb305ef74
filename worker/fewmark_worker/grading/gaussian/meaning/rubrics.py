"""Decide whether a rubric's points are marked by their own sentences, or by the whole answer."""

from fewmark_shared.options import Options
from fewmark_worker.grading import constants
from fewmark_worker.grading.gaussian.meaning.semantic import encoder_for
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.grading.sentences import SentenceMatching


def with_sentences(trainer: Trainer, options: Options) -> Trainer:
    """By sentences, unless the samples are clearly better foreseen whole, as for style or tone."""
    parser, points = trainer.parser, trainer.question.points
    if len(points) < 2 or parser.key.has_parts or not any(parser.key.prose):
        return trainer
    if not trainer.question.references:
        return trainer

    encoder = encoder_for(parser, options)
    by_sentence = parser.matching(SentenceMatching(encoder, learnt_from=True))
    quoting = by_sentence.matching(SentenceMatching(encoder, learnt_from=False))
    apart = Trainer(trainer.training_set, trainer.marked, by_sentence, trainer.seed)
    whole = Trainer(trainer.training_set, trainer.marked, quoting, trainer.seed)
    if len(trainer.samples) < constants.FEWEST_SAMPLES:
        return apart
    gain = whole.plain_fit.loo_log_likelihood() - apart.plain_fit.loo_log_likelihood()
    return whole if gain > constants.WHOLE_MARGIN else apart
