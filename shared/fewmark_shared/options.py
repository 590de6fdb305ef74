"""The settings of a fit. Every model version records the ones that it was made with."""

from typing import Annotated

from msgspec import Meta, Struct

# Weights as safetensors only: other formats are pickles, which run code when they are read.
MODEL_FILES = ["*.json", "*.txt", "*.model", "*.tiktoken", "*.jinja", "*.safetensors"]


class Pretrained(Struct, frozen=True):
    """A model on Hugging Face, or a user's folder whose `files` (path, hash) are in Postgres.

    `revision` is empty until a worker has looked the name up.
    """

    name: str
    revision: str = ""
    files: tuple[tuple[str, str], ...] = ()
    trust_remote_code: bool = False
    whole_pipeline: bool = False
    """An encoder does all that its sentence-transformers files say, as any that a user names does.
    Without it, it only pools by mean or first token. A version keeps the way that it learnt in."""


class JudgeId(Struct, frozen=True):
    """A judge by name, and the model that the name stood for."""

    name: str
    fingerprint: str


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """None leaves a choice to the method."""

    method: str = "default"
    encoder: Pretrained | None = None
    lm: Pretrained | None = None
    max_error: Annotated[float, Meta(ge=0, lt=1)] = 0.05
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    full: bool = False
    """Send every row through the full model, even where a cheap one is sure."""

    # Methods that fine-tune a language model.
    epochs: Annotated[int, Meta(ge=0)] | None = None
    learning_rate: Annotated[float, Meta(gt=0)] | None = None
    lora_rank: Annotated[int, Meta(ge=0)] | None = None
    """0 trains every weight."""
    markup: bool = True
    template: str | None = None
    """The number of a template set that ships with fewmark, or the text of the user's own."""
    concept_template: str | None = None

    knowledge: str | None = None
    """The content hash of the stored knowledge base."""
    judge: JudgeId | None = None
    """Whose stored replies it reads. That alone sends nothing: a job must name the judge."""
