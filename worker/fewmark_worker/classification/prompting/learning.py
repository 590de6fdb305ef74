"""Fit a prompt method: settle its prompts, fine-tune it on the examples, and find its threshold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from fewmark_shared.errors import InputError
from fewmark_shared.language import language_of
from fewmark_shared.records import HumanLabel, Labelling, LabelSet, Text
from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import pack, unpack
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.classification.core.masked_lm import DEFAULT_LMS, MaskedLM
from fewmark_worker.classification.core.scores import best_log_odds
from fewmark_worker.classification.core.templates import shipped_templates
from fewmark_worker.classification.core.verbalizer import label_words, masks_for
from fewmark_worker.classification.prompting import constants, widening
from fewmark_worker.classification.prompting.classifier import Predictions, PromptConfig
from fewmark_worker.classification.prompting.model import METHOD, PromptState
from fewmark_worker.classification.prompting.screening import NoveltyFilter
from fewmark_worker.classification.prompting.variants import templates_for
from fewmark_worker.classification.prompting.weights import Weights
from fewmark_worker.method import Context, Fitted, Sample, TrainingSet
from fewmark_worker.runtime.adapters import weights_of
from fewmark_worker.runtime.training import LORA_RANK, Recipe, train, usual_rate
from fewmark_worker.threshold import lowest_trusted

Example = Sample[HumanLabel]

_MOST_SCREENED = 2000
_MOST_TESTED = 500


def fit(
    training_sets: Sequence[TrainingSet[LabelSet, HumanLabel]], context: Context
) -> list[Fitted[Labelling]]:
    (training_set,) = training_sets
    examples = [s for s in training_set.samples if s.text.text.strip() and s.human.label]
    texts = [*training_set.batch, *(example.text for example in examples)]
    support = [text for text in texts if text.text.strip()][: constants.SUPPORT] or [Text("")]
    artifact = context.base.get(training_set.subject.id)
    base = unpack(METHOD, artifact, PromptState) if artifact else None
    config, weights = _start(training_set.subject, examples, support, context, base)
    taught, tested = _hold_out(examples) if context.options.epochs != 0 else ([], [])

    evaluated = classifier = weights.classifier(config, context)
    if taught:
        weights = _fine_tune(config, weights, taught, context)
        classifier = weights.classifier(config, context)
    if taught and classifier.find_usual(support):
        weights = weights.with_head(classifier)
    if tested:
        evaluated = classifier
    else:  # No example can be spared, so the model is judged as it was before it saw them.
        tested = examples[:_MOST_TESTED]

    predictions = classifier.predict(
        [text for text in support if text in training_set.batch] or support
    )
    trial = evaluated.predict([example.text for example in tested])
    right = trial.scores.argmax(1) == [config.labels.index(e.human.label) for e in tested]
    odds = best_log_odds(trial.scores)
    curve = _in_units_of(odds).learnt(odds, right, constants.CURVE_SPREAD)
    odds = best_log_odds(predictions.scores)
    curve = msgspec.structs.replace(curve, unit=_in_units_of(odds).unit)
    rows = [training_set.batch.get(row.text, 1) for row in predictions.inputs]
    threshold = lowest_trusted(curve(odds), rows, context.options.max_error)

    novelty_filter = _novelty_filter(config, examples, predictions, context)
    if base and base.config.labels == config.labels:
        novelty_filter = novelty_filter or base.novelty_filter
    state = PromptState(config, weights, curve, threshold, novelty_filter)
    found = zip(tested, state.labellings(evaluated, trial), strict=True)
    held_out = {example.id: labelling for example, labelling in found}
    results = state.clear_results(classifier, predictions, context.models)
    results = state.screened(results, context.models)
    of_batch = {text: result for text, result in results.items() if text in training_set.batch}
    return [Fitted(pack(METHOD, state), [config.lm], held_out, of_batch)]


def _novelty_filter(
    config: PromptConfig, examples: Sequence[Example], predictions: Predictions, context: Context
) -> NoveltyFilter | None:
    """Without examples nothing is automatic, so there is nothing to hold back."""
    given = {e.text: config.labels.index(e.human.label) for e in examples[:_MOST_SCREENED]}
    if len(given) < 2:
        return None
    found = zip(predictions.inputs, predictions.scores.argmax(1), strict=True)
    batch = {row.text: label for row, label in found if row.text not in given}
    labels = np.array([*given.values(), *batch.values()])
    lm = MaskedLM.warm(context.models, config.lm)
    return NoveltyFilter.learnt(lm, list(given), list(batch), labels)


def _start(
    labels: LabelSet,
    examples: Sequence[Example],
    support: Sequence[Text],
    context: Context,
    base: PromptState | None,
) -> tuple[PromptConfig, Weights]:
    """The configuration, and the first weights: the base version's, or the pretrained ones."""
    earlier, weights = (base.config, base.weights) if base else (None, Weights())
    config = _config(labels, examples, support, context, earlier)
    if earlier and (earlier.labels, earlier.template) == (config.labels, config.template):
        config = msgspec.structs.replace(config, words=earlier.words, masks=earlier.masks)
        fresh = False
    else:
        weights, fresh = replace(weights, head={}), True
    head = {name: array for name, array in weights.head.items() if name != "usual"}
    classifier = replace(weights, head=head).classifier(config, context)
    classifier.find_usual(support)
    lengths = {len(tokens) for own in config.words for tokens in classifier.lm.spell(own)}
    if fresh and (classifier.variant.widens or len(lengths) > 1) and len(support) > 1:
        states = classifier.predict(support).states
        if classifier.variant.widens:
            knowledge = KnowledgeBase.warm(context, config.knowledge)
            met = (mention for text in support for mention in knowledge.mentions(text))
            pool = widening.candidates(config.words, knowledge, met)
            words = widening.refined(classifier.lm, config.words, pool, states.cpu(), config.masks)
            config = msgspec.structs.replace(config, words=tuple(words))
            classifier = weights.classifier(config, context)
        classifier.verbalizer.level(states, each_word=classifier.variant.widens)
    return config, weights.with_head(classifier)


def _config(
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
    concepts = [concept for concept, _ in met.most_common(constants.MOST_CONCEPTS)]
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
        beyond = seen[example.human.label] - constants.ALWAYS_TAUGHT
        spare = beyond > 0 and beyond % constants.HOLD_OUT_EVERY == 0 and len(tested) < _MOST_TESTED
        (tested if spare else taught).append(example)
    return taught, tested


def _fine_tune(
    config: PromptConfig, start: Weights, examples: Sequence[Example], context: Context
) -> Weights:
    options, frozen = context.options, start.classifier(config, context)
    inputs = frozen.prepare([example.text for example in examples])
    rank = start.lora_rank
    if rank is None and frozen.variant.template:
        rank = LORA_RANK if options.lora_rank is None else options.lora_rank
    classifier = start.to_train(config, context, rank)
    classifier.verbalizer.weights.requires_grad_(frozen.variant.widens)
    for own in (classifier.soft, classifier.verbalizer.vectors):
        own.requires_grad_(not frozen.variant.template)
    epochs = int(np.clip(constants.EXAMPLES_SEEN // len(examples), *constants.EPOCHS))
    recipe = Recipe(
        epochs=options.epochs or epochs,
        learning_rate=options.learning_rate or usual_rate(rank),
        batch_size=constants.BATCH_SIZE,
        seed=options.seed,
    )
    labels = [config.labels.index(example.human.label) for example in examples]
    train(classifier, list(zip(inputs, labels, strict=True)), classifier.loss, recipe, context)
    return Weights(rank, weights_of(classifier.network)).with_head(classifier)


def _in_units_of(odds: Floats) -> LogisticCurve:
    """Fine-tuning inflates all log odds, so they are measured against the model's large ones."""
    large = float(np.quantile(odds, constants.UNIT_QUANTILE)) if len(odds) else 0.0
    return msgspec.structs.replace(constants.PRIOR_CURVE, unit=max(large, constants.LEAST_UNIT))
