"""Choose the texts that a judge labels, and hand its labels to the fit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from fewmark_shared.judging import LabelPrompt
from fewmark_shared.judging.labelling import MOST_LABELLED
from fewmark_shared.records import HumanLabel, Labelling, LabelSet, Text
from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification.mixture import learning
from fewmark_worker.method import Context, Fitted, TrainingSet

_MOST_EXAMPLES = 100
"""Of those that people labelled, for the judge to be measured on."""

_Texts = TrainingSet[LabelSet, HumanLabel]


def screen(
    training_set: _Texts, pages: Iterable[Sequence[Text]], learnt: Artifact | None, context: Context
) -> Iterator[LabelPrompt]:
    """Some examples, then the texts that a fit without the judge would most like labelled.

    Any room that is left goes to random texts, without which an easy label might get none.
    Those that it has labelled before count towards the most, so a regrade asks for few or none.
    """
    if learnt:
        return
    examples = [sample.text for sample in training_set.samples[:_MOST_EXAMPLES]]
    wanted = dict.fromkeys([*examples, *_replies(training_set, context)])
    if (room := MOST_LABELLED - len(wanted)) > 0:
        picks = learning.fit([training_set], context)[0].picks
        batch = sorted(training_set.batch)
        drawn = Random(context.options.seed).sample(batch, min(len(batch), MOST_LABELLED))
        new = (text for text in dict.fromkeys([*picks, *drawn]) if text not in wanted)
        wanted |= dict.fromkeys([*new][:room])
    yield from (LabelPrompt(training_set.subject, t.text) for t in wanted if t.text.strip())


def fit(training_sets: Sequence[_Texts], context: Context) -> list[Fitted[Labelling]]:
    return learning.fit([_with_labels(each, context) for each in training_sets], context)


def _with_labels(training_set: _Texts, context: Context) -> _Texts:
    said = _replies(training_set, context).items()
    read = {text: LabelPrompt(training_set.subject, text.text).read(reply) for text, reply in said}
    return replace(training_set, judged={t: name for t, name in read.items() if name is not None})


def _replies(training_set: _Texts, context: Context) -> dict[Text, str]:
    if not context.replies:
        return {}
    texts = [*(sample.text for sample in training_set.samples), *training_set.batch]
    found = context.replies([LabelPrompt(training_set.subject, text.text) for text in texts])
    return {text: reply for text, reply in zip(texts, found, strict=True) if reply is not None}
