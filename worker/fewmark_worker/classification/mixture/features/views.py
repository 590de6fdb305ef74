"""The pretrained models' views of a text: where it lies, and how well each label's name fits it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from msgspec import Struct
from sklearn.preprocessing import normalize

from fewmark_shared.language import Language
from fewmark_shared.options import Options, Pretrained
from fewmark_shared.records import Label
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.classification.core.legibility import Alphabet
from fewmark_worker.classification.core.masked_lm import DEFAULT_LMS, MaskedLM
from fewmark_worker.classification.core.templates import PromptTemplate, checked_template
from fewmark_worker.classification.core.verbalizer import (
    Verbalizer,
    label_words,
    masks_for,
    word_vectors,
)
from fewmark_worker.classification.mixture import constants
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS, Encoded, Encoder
from fewmark_worker.runtime.models import Models
from fewmark_worker.runtime.pipeline import E5_PREFIX

_ENCODERS: dict[Language, tuple[tuple[Pretrained, str], ...]] = {
    "en": (
        (Pretrained("sentence-transformers/all-mpnet-base-v2"), ""),
        (Pretrained("intfloat/e5-small-v2"), E5_PREFIX),
    ),
    "zh": ((DEFAULT_ENCODERS["zh"], ""),),
}
_ABOUT: dict[Language, tuple[str, ...]] = {
    "en": ("{}", "This text is about {}.", "Topic: {}"),
    "zh": ("{}", "这是关于{}的内容。", "主题：{}"),
}
_TEMPLATES: dict[Language, tuple[str, ...]] = {
    "en": ("[mask]: [x]", "[mask] news: [x]", "[mask] question: [x]", "[x] it was [mask]."),
    "zh": ("【[mask]】[x]", "[mask]新闻：[x]", "[mask]问题：[x]", "很[mask]。[x]"),
}
_TEXTS_TO_CHOOSE_BY = 24


@dataclass(frozen=True)
class Encodings:
    """By text: blocks of vectors, each view's score for each label, and whether it was cut."""

    blocks: list[Floats]
    fits: list[Floats]
    cut: Flags


class EncoderView(Struct, frozen=True, tag="encoder"):
    """A sentence encoder. A label is the mean of a few sentences about it."""

    pretrained: Pretrained
    prefix: str
    language: Language

    @property
    def weights(self) -> tuple[float, ...]:
        return (1.0,)

    def label_vectors(self, models: Models, labels: Sequence[Label]) -> Floats:
        said = [
            [frame.format(word) for frame in _ABOUT[self.language] for word in label_words(label)]
            + [label.description] * (len(_ABOUT[self.language]) * bool(label.description))
            for label in labels
        ]
        vectors = self._encode(models, [sentence for own in said for sentence in own]).vectors
        parts = np.split(vectors, np.cumsum([len(own) for own in said[:-1]], dtype=int))
        means = np.stack([part.mean(0) for part in parts])
        return np.asarray(normalize(means - means.mean(0)))

    def encode(self, models: Models, texts: Sequence[str], labels: Floats) -> Encodings:
        encoded = self._encode(models, texts)
        return Encodings([encoded.vectors], [encoded.vectors @ labels.T], encoded.cut)

    def _encode(self, models: Models, texts: Sequence[str]) -> Encoded:
        return Encoder.warm(models, self.pretrained).encode([self.prefix + t for t in texts])


class PromptView(Struct, frozen=True, tag="prompt"):
    """A masked language model: its states at the masks, and their mean over the text."""

    pretrained: Pretrained
    template: str
    masks: int

    @property
    def weights(self) -> tuple[float, ...]:
        return constants.PROMPT_WEIGHTS

    def label_vectors(self, models: Models, labels: Sequence[Label]) -> Floats:
        words = [label_words(label) for label in labels]
        verbalizer = Verbalizer(MaskedLM.warm(models, self.pretrained), words, self.masks)
        owners = verbalizer.owners
        return (owners @ verbalizer.vectors / owners.sum(1, keepdim=True)).numpy()

    def encode(self, models: Models, texts: Sequence[str], labels: Floats) -> Encodings:
        lm, template = MaskedLM.warm(models, self.pretrained), PromptTemplate.parse(self.template)
        at_masks, pooled, cut = lm.encode(texts, template, self.masks)
        return Encodings([at_masks, pooled], [at_masks @ labels.T], cut)


View = PromptView | EncoderView


def multilingual(models: Models, language: Language) -> View:
    """`language` is that of the labels' names."""
    return EncoderView(models.pin(DEFAULT_ENCODERS["zh"]), "", language)


def know_only_english(views: Sequence[View]) -> bool:
    return any(view.pretrained.name == e.name for view in views for e, _ in _ENCODERS["en"])


def choose(
    models: Models,
    options: Options,
    language: Language,
    labels: Sequence[Label],
    texts: list[str],
    lean: bool,
) -> tuple[View, ...]:
    """English has strong sentence encoders. Chinese has none at hand, so a prompt leads there."""
    defaults = _ENCODERS[language][-1:] if lean else _ENCODERS[language]
    encoders = ((options.encoder, ""),) if options.encoder else defaults
    views = tuple(EncoderView(models.pin(e), prefix, language) for e, prefix in encoders)
    if language == "en" and not (options.lm or options.template):
        return views
    pretrained = models.pin(options.lm or DEFAULT_LMS[language])
    lm = MaskedLM.warm(models, pretrained)
    words = [word for label in labels for word in label_words(label)]
    masks = masks_for(lm, words)
    if options.template:
        template = checked_template(options.template, "label", language)
    else:
        sample = lm.legible(texts[:_TEXTS_TO_CHOOSE_BY])
        template = max(_TEMPLATES[language], key=lambda t: _fluency(lm, t, sample, words, masks))
    return (PromptView(pretrained, template, masks), *views)


def encode_views(
    models: Models, views: Sequence[View], labels: Sequence[Floats], texts: list[str]
) -> Encodings:
    """All views together. `labels` holds each one's `label_vectors`."""
    each = [view.encode(models, texts, own) for view, own in zip(views, labels, strict=True)]
    return Encodings(
        [block for encodings in each for block in encodings.blocks],
        [fit for encodings in each for fit in encodings.fits],
        np.any([encodings.cut for encodings in each], axis=0),
    )


def alphabets(models: Models, views: Sequence[View]) -> list[Alphabet]:
    """A view whose model knows no capitals is given its texts in lower case."""
    return [Alphabet.warm(models, view.pretrained, lower_case=True) for view in views]


@torch.no_grad()
def _fluency(lm: MaskedLM, template: str, texts: list[str], words: list[str], masks: int) -> float:
    """The mean log chance that the model fills the template with a label of its own accord."""
    parsed = PromptTemplate.parse(template)
    states, _ = lm.states(lm.clozes([parsed.fill(text) for text in texts], masks))
    vectors, biases = word_vectors(lm, words, masks)
    everything = lm.decoder(states.view(len(texts), masks, -1).to(lm.decoder.weight))
    chosen = (states.cpu() @ vectors.T + biases).logsumexp(1)
    return float((chosen - everything.float().logsumexp(2).sum(1).cpu()).mean())
