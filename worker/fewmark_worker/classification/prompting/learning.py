"""Fit a prompt method: settle its design, fine-tune it on the examples, and find its threshold."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np

from fewmark_shared.errors import InputError
from fewmark_shared.language import language_of
from fewmark_shared.records import HumanLabel, Labelling, LabelSet, Text
from fewmark_worker.arrays import Arrays, Floats
from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.classification.core.masked_lm import DEFAULT_LMS, MaskedLM
from fewmark_worker.classification.core.scores import LogisticCurve, best_log_odds
from fewmark_worker.classification.core.templates import shipped_templates
from fewmark_worker.classification.core.verbalizer import label_words, masks_for
from fewmark_worker.classification.prompting import widening
from fewmark_worker.classification.prompting.classifier import Predictions, PromptConfig
from fewmark_worker.classification.prompting.model import (
    PromptState,
    clear_results,
    labellings,
    screened,
)
from fewmark_worker.classification.prompting.screening import NoveltyFilter
from fewmark_worker.classification.prompting.variants import templates_for
from fewmark_worker.classification.prompting.weights import Weights
from fewmark_worker.method import Context, Fitted, Sample, TrainingSet
from fewmark_worker.runtime.training import LORA_RANK, Recipe, train, usual_rate
from fewmark_worker.threshold import lowest_trusted

Example = Sample[HumanLabel]

_SUPPORT = 200
"""How many texts calibrate the words and set the threshold. KPT uses as many."""
_MOST_SCREENED = 2000
_MOST_CONCEPTS = 64
_BATCH_SIZE = 8
_ALWAYS_TAUGHT, _HOLD_OUT_EVERY, _MOST_TESTED = 8, 4, 500
_PRIOR_CURVE = LogisticCurve(intercept=-0.7, slope=2.0, ceiling=1.0)
"""Tops out at 0.79, so that nothing is automatic until unseen examples have earned it."""
_LEAST_UNIT = 3.0


def fit(
    training_sets: Sequence[TrainingSet[LabelSet, HumanLabel]], context: Context
) -> list[Fitted[Labelling]]:
    (training_set,) = training_sets
    examples = [sample for sample in training_set.samples if sample.text.text.strip()]
    texts = [*training_set.batch, *(example.text for example in examples)]
    support = [text for text in texts if text.text.strip()][:_SUPPORT] or [Text("")]
    design, weights = _start(training_set.subject, examples, support, context)
    taught, tested = _hold_out(examples) if context.options.epochs != 0 else ([], [])

    evaluated = classifier = weights.classifier(design, context)
    if taught:
        weights = _fine_tune(design, weights, taught, context)
        classifier = weights.classifier(design, context)
    if taught and classifier.find_usual(support):
        weights = weights.with_own(classifier)
    if tested:
        evaluated = classifier
    else:  # No example can be spared, so the model is judged as it was before it saw them.
        tested = examples[:_MOST_TESTED]

    predictions = classifier.predict(
        [text for text in support if text in training_set.batch] or support
    )
    trial = evaluated.predict([example.text for example in tested])
    right = trial.scores.argmax(1) == [design.labels.index(e.human.label) for e in tested]
    curve = _in_units_of(best_log_odds(trial.scores)).learnt(
        best_log_odds(trial.scores), right, leeway=1.5
    )
    curve = msgspec.structs.replace(
        curve, unit=_in_units_of(best_log_odds(predictions.scores)).unit
    )
    rows = [training_set.batch.get(row.text, 1) for row in predictions.inputs]
    threshold = lowest_trusted(
        curve(best_log_odds(predictions.scores)), rows, context.options.max_error
    )

    state = PromptState(design, weights.lora_rank, curve, threshold)
    held_out = zip(tested, labellings(state, evaluated, trial), strict=True)
    arrays = {**weights.arrays, **_screen(design, examples, predictions, context)}
    results = clear_results(state, classifier, predictions, context.models)
    results = screened(state, NoveltyFilter.of(arrays), results, context.models)
    fitted = Fitted(
        Artifact(msgspec.json.encode(state), arrays),
        [design.lm],
        {example.id: labelling for example, labelling in held_out},
        {text: labelling for text, labelling in results.items() if text in training_set.batch},
    )
    return [fitted]


def _screen(
    design: PromptConfig, examples: Sequence[Example], predictions: Predictions, context: Context
) -> Arrays:
    """Without examples nothing is automatic, so there is nothing to hold back."""
    given = {e.text: design.labels.index(e.human.label) for e in examples[:_MOST_SCREENED]}
    if len(given) < 2:
        return {}
    found = zip(predictions.inputs, predictions.scores.argmax(1), strict=True)
    batch = {row.text: label for row, label in found if row.text not in given}
    labels = np.array([*given.values(), *batch.values()])
    lm = MaskedLM.warm(context.models, design.lm)
    return NoveltyFilter.learnt(lm, list(given), list(batch), labels).arrays


def _start(
    labels: LabelSet, examples: Sequence[Example], support: Sequence[Text], context: Context
) -> tuple[PromptConfig, Weights]:
    """The design, and the weights to start from: the base version's, or the pretrained ones."""
    earlier, weights = None, Weights(None, {})
    if artifact := context.base.get(labels.id):
        state = msgspec.json.decode(artifact.meta, type=PromptState)
        earlier, weights = state.design, Weights(state.lora_rank, artifact.arrays)
    design = _design(labels, examples, support, context, earlier)
    if earlier and (earlier.labels, earlier.template) == (design.labels, design.template):
        design = msgspec.structs.replace(design, words=earlier.words, masks=earlier.masks)
        fresh = False
    else:
        weights, fresh = weights.of_network(), True
    classifier = weights.but("usual").classifier(design, context)
    classifier.find_usual(support)
    lengths = {len(tokens) for own in design.words for tokens in classifier.lm.spell(own)}
    if fresh and (classifier.variant.widens or len(lengths) > 1) and len(support) > 1:
        states = classifier.predict(support).states
        if classifier.variant.widens:
            base = KnowledgeBase.warm(context, design.knowledge)
            met = (mention for text in support for mention in base.mentions(text))
            pool = widening.candidates(design.words, base, met)
            words = widening.refined(classifier.lm, design.words, pool, states.cpu(), design.masks)
            design = msgspec.structs.replace(design, words=tuple(words))
            classifier = weights.classifier(design, context)
        classifier.verbalizer.level(states, each_word=classifier.variant.widens)
    return design, weights.with_own(classifier)


def _design(
    labels: LabelSet,
    examples: Sequence[Example],
    support: Sequence[Text],
    context: Context,
    earlier: PromptConfig | None,
) -> PromptConfig:
    options = context.options
    language = earlier.language if earlier else language_of(text.text for text in support)
    pretrained = context.models.pin(
        options.lm or (earlier.lm if earlier else DEFAULT_LMS[language])
    )
    if earlier and (earlier.lm, earlier.method) != (pretrained, options.method):
        raise InputError(
            f"the base version is {earlier.method} on {earlier.lm.name}: keep to those"
        )
    template, concept_template = templates_for(options, language)
    if earlier and options.template is None and options.concept_template is None:
        template, concept_template = earlier.template, earlier.concept_template
    lm = MaskedLM.warm(context.models, pretrained)
    words = tuple(label_words(label) for label in labels.labels)
    _check_apart(lm, words)
    base = KnowledgeBase.warm(context, options.knowledge)
    texts = [*support, *(example.text for example in examples)]
    met = Counter(c for text in texts for mention in base.mentions(text) for c in mention.concepts)
    concepts = [concept for concept, _ in met.most_common(_MOST_CONCEPTS)]
    if len(concepts) < len(words):  # Too few to probe among.
        concepts = list(dict.fromkeys([*concepts, *shipped_templates(language).concepts]))
    return PromptConfig(
        method=options.method,
        language=language,
        lm=pretrained,
        knowledge=options.knowledge,
        template=template,
        concept_template=concept_template,
        labels=tuple(label.name for label in labels.labels),
        words=words,
        masks=masks_for(lm, [word for own in words for word in own]),
        concepts=tuple(concepts),
        concept_masks=masks_for(lm, concepts),
    )


def _check_apart(lm: MaskedLM, words: Sequence[Sequence[str]]) -> None:
    seen: dict[frozenset[tuple[int, ...]], int] = {}
    for number, own in enumerate(words, 1):
        if (twin := seen.setdefault(frozenset(lm.spell(own)), number)) != number:
            raise InputError(
                f"labels {twin} and {number} read the same to this language model: "
                "tell them apart in the `words` column"
            )


def _hold_out(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and those that can be spared to measure confidence."""
    taught: list[Example] = []
    tested: list[Example] = []
    seen: Counter[str] = Counter()
    for example in examples:
        seen[example.human.label] += 1
        beyond = seen[example.human.label] - _ALWAYS_TAUGHT
        spare = beyond > 0 and beyond % _HOLD_OUT_EVERY == 0 and len(tested) < _MOST_TESTED
        (tested if spare else taught).append(example)
    return taught, tested


def _fine_tune(
    design: PromptConfig, start: Weights, examples: Sequence[Example], context: Context
) -> Weights:
    options, frozen = context.options, start.classifier(design, context)
    inputs = frozen.prepare([example.text for example in examples])
    rank = start.lora_rank
    if rank is None and frozen.variant.template:
        rank = LORA_RANK if options.lora_rank is None else options.lora_rank
    classifier = start.to_train(design, context, rank)
    classifier.verbalizer.weights.requires_grad_(frozen.variant.widens)
    for own in (classifier.soft, classifier.verbalizer.vectors):
        own.requires_grad_(not frozen.variant.template)
    recipe = Recipe(
        epochs=options.epochs or int(np.clip(2000 // len(examples), 3, 10)),
        learning_rate=options.learning_rate or usual_rate(rank),
        batch_size=_BATCH_SIZE,
        seed=options.seed,
    )
    labels = [design.labels.index(example.human.label) for example in examples]
    train(classifier, list(zip(inputs, labels, strict=True)), classifier.loss, recipe, context)
    return Weights.trained(classifier, rank)


def _in_units_of(leads: Floats) -> LogisticCurve:
    """Fine-tuning inflates every lead, so a lead is measured against the model's large ones."""
    large = float(np.quantile(leads, 0.8)) if len(leads) else 0.0
    return msgspec.structs.replace(_PRIOR_CURVE, unit=max(large, _LEAST_UNIT))
