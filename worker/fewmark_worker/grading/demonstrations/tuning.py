"""Sections 2.2 and 2.3: pre-training, and fine-tuning, which starts from a pre-trained version."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from msgspec.structs import replace
from transformers import AutoModelForCausalLM

from fewmark_shared.errors import InputError, ModelError
from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_worker.grading.demonstrations import constants
from fewmark_worker.grading.demonstrations.augmentation import Example
from fewmark_worker.grading.demonstrations.labels import LabelToken
from fewmark_worker.grading.demonstrations.scorer import Scorer
from fewmark_worker.grading.demonstrations.selection import (
    DemonstrationPool,
    high_quality,
    remaining,
)
from fewmark_worker.grading.demonstrations.state import MARKUP, NETWORK, POOL, DemonstrationState
from fewmark_worker.grading.demonstrations.template import MarkingTemplate, Tokens
from fewmark_worker.method import Context
from fewmark_worker.runtime.adapters import put_weights, trainable, warm_network, weights_of
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS, Encoder
from fewmark_worker.runtime.training import LORA_RANK, Recipe, train, usual_rate

DEFAULT_LM = Pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
# A step takes a few bundles of prompts that begin alike, so that it pays for the beginning once.
_BUNDLE, _BUNDLES_A_STEP = 4, 2
# Above this many tokens in a prompt, activations are computed again rather than kept.
_LONG_PROMPT = 512


@dataclass(frozen=True)
class Prompted:
    tokens: Tokens
    example: Example


def settings(
    language: Language, base: DemonstrationState | None, context: Context
) -> DemonstrationState:
    """What the options leave open comes from the base version, or else from the defaults."""
    options, pin = context.options, context.models.pin
    start = base or DemonstrationState(
        DEFAULT_LM, DEFAULT_ENCODERS[language], LORA_RANK, options.markup
    )
    if base and options.lora_rank not in (None, start.lora_rank):
        raise InputError(f"the LoRA rank must be the base version's, which is {start.lora_rank}")
    return DemonstrationState(
        lm=pin(options.lm or start.lm),
        encoder=pin(options.encoder or start.encoder),
        lora_rank=start.lora_rank if options.lora_rank is None else options.lora_rank,
        markup=options.markup,
        pool=start.pool,
    )


def tune(
    state: DemonstrationState,
    examples: Sequence[Example],
    base: DemonstrationState | None,
    context: Context,
) -> DemonstrationState:
    """The trained model and its high-quality samples, with nothing yet about any question."""
    encoder, seed = Encoder.warm(context.models, state.encoder), context.options.seed
    vectors = encoder.encode([example.answer for example in examples]).vectors

    # E is the pre-training's. New samples add to it only the labels that it lacks.
    lacking = [label for label in LabelToken if all(e.label != label for e in state.pool)]
    chosen = [examples[n] for one in lacking for n in high_quality(examples, vectors, one, seed)]
    state = replace(state, pool=(*state.pool, *chosen))
    pool = DemonstrationPool(
        state.pool, encoder.encode([example.answer for example in state.pool]).vectors
    )

    scorer, template = _starting_model(state, base, context)
    rows = remaining(examples, state.pool)
    prompted = [
        Prompted(template.prompt(x.answer, nearest, x.reference, x.labels).tokens, x)
        for x, nearest in zip([examples[n] for n in rows], pool.nearest(vectors[rows]), strict=True)
    ]
    _train(scorer, prompted, state.lora_rank, context)
    markup = scorer.markup.detach().cpu().numpy()
    arrays = weights_of(scorer.network, NETWORK) | {MARKUP: markup, POOL: pool.vectors}
    return replace(state, arrays=arrays)


def cross_entropy(scorer: Scorer, batch: Sequence[Prompted]) -> torch.Tensor:
    """Equation 1, over the label tokens that each example's point allows."""
    examples = [prompted.example for prompted in batch]
    allowed = torch.tensor(
        [[label in example.labels for label in LabelToken] for example in examples]
    )
    logits = scorer([prompted.tokens for prompted in batch]).masked_fill(~allowed, -np.inf)
    log_p = logits.log_softmax(dim=1).masked_fill(~allowed, 0)
    losses = -(torch.tensor([example.target for example in examples]) * log_p).sum(dim=1)
    return torch.mean(torch.tensor([example.weight for example in examples]) * losses)


def _starting_model(
    state: DemonstrationState, base: DemonstrationState | None, context: Context
) -> tuple[Scorer, MarkingTemplate]:
    frozen = warm_network(context.models, AutoModelForCausalLM, state.lm)
    template = MarkingTemplate(context.models.tokenizer(state.lm), frozen, with_markup=state.markup)
    network = trainable(frozen, state.lora_rank, context.options.seed)
    if base is None:
        return Scorer(network, template), template
    wanted = {NETWORK + name: w.shape for name, w in network.named_parameters() if w.requires_grad}
    if wanted != {name: a.shape for name, a in base.arrays.items() if name.startswith(NETWORK)}:
        raise ModelError(
            f"the base version was trained on {base.lm.name}, and its weights do not"
            f" fit {state.lm.name}: leave out the language model or the base"
        )
    put_weights(network, base.arrays, NETWORK)
    return Scorer(network, template, base.arrays[MARKUP]), template


def _train(scorer: Scorer, prompted: Sequence[Prompted], lora_rank: int, context: Context) -> None:
    options = context.options
    ordered = sorted(prompted, key=lambda one: one.tokens)
    bundles = [ordered[start : start + _BUNDLE] for start in range(0, len(ordered), _BUNDLE)]
    long = any(len(one.tokens) > _LONG_PROMPT for one in prompted)
    if long and scorer.network.supports_gradient_checkpointing:
        scorer.network.activation_checkpointing_enable()
    recipe = Recipe(
        epochs=constants.EPOCHS if options.epochs is None else options.epochs,
        learning_rate=options.learning_rate or usual_rate(lora_rank),
        batch_size=_BUNDLES_A_STEP,
        seed=options.seed,
    )
    train(scorer, bundles, lambda step: cross_entropy(scorer, [*chain(*step)]), recipe, context)
