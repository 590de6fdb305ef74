"""The methods of learning. A new one is an entry here and a package in the worker."""

from typing import Literal

from msgspec import Struct

from fewmark_shared.errors import InputError

ModelKind = Literal["grading", "classification"]


class MethodSpec(Struct, frozen=True):
    package: str
    """The worker's module with its `fit` and `load`."""
    settings: tuple[str, ...]
    """The settings for learning that it reads, besides `COMMON_SETTINGS`."""
    chunk_cost: int
    """The bytes of text in one task: about two seconds of work on two cores."""
    fine_tunes: bool = False
    """Its fits go to the `training` queue, and cannot hold out a sample that a base learnt."""
    joint: bool = False
    """It learns all questions in one model, so its fit is a single task."""
    suggests: bool = False
    multi_label: bool = False


COMMON_SETTINGS = ("method", "max_error", "seed", "full", "trust_remote_code")
_TUNING = ("lm", "epochs", "learning_rate", "lora_rank")
_PROMPTS = (*_TUNING, "template", "concept_template", "knowledge")

METHODS: dict[ModelKind, dict[str, MethodSpec]] = {
    "grading": {
        "default": MethodSpec("grading.gaussian", ("encoder", "judge"), 400_000, suggests=True),
        "demonstrations": MethodSpec(
            "grading.demonstrations",
            (*_TUNING, "encoder", "markup"),
            6_000,
            fine_tunes=True,
            joint=True,
        ),
    },
    "classification": {
        "default": MethodSpec(
            "classification.mixture",
            ("encoder", "lm", "template", "knowledge", "judge"),
            100_000,
            multi_label=True,
        ),
        **dict.fromkeys(
            ("ptc", "ptckt", "dpmt", "ipmt", "kpt", "warp", "probe"),
            MethodSpec("classification.prompting", _PROMPTS, 50_000, fine_tunes=True),
        ),
    },
}


def find(kind: ModelKind, name: str) -> MethodSpec:
    if name not in METHODS[kind]:
        raise InputError(f"{kind} has no method {name!r}: use {', '.join(METHODS[kind])}")
    return METHODS[kind][name]
