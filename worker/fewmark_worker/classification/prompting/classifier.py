"""The one prompt classifier that all of the paper's methods are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from msgspec import Struct
from torch import Tensor
from torch.nn.functional import cross_entropy

from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_shared.records import Text
from fewmark_worker.arrays import Floats
from fewmark_worker.classification.core.knowledge import Fact, KnowledgeBase, Mention
from fewmark_worker.classification.core.masked_lm import Cloze, MaskedLM
from fewmark_worker.classification.core.templates import Prompt, PromptTemplate, shipped_templates
from fewmark_worker.classification.core.verbalizer import Verbalizer, word_vectors
from fewmark_worker.classification.prompting.variants import VARIANTS
from fewmark_worker.runtime.device import device


class PromptConfig(Struct, frozen=True, kw_only=True):
    """All that is settled before training. `concepts` are those that the model may probe for."""

    method: str
    language: Language
    lm: Pretrained
    knowledge: str | None
    template: str
    concept_template: str
    labels: tuple[str, ...]
    words: tuple[tuple[str, ...], ...]
    masks: int
    concepts: tuple[str, ...]
    concept_masks: int


@dataclass(frozen=True)
class PromptInput:
    """One text made ready for the network. `facts` are those that its prompt states."""

    text: Text
    mentions: list[Mention]
    facts: list[Fact]
    prompt: Prompt
    cloze: Cloze


@dataclass(frozen=True)
class Predictions:
    """By text: head states at the label's masks, the scores of labels and of their words, and
    the concepts that a multi-task method predicted."""

    inputs: list[PromptInput]
    states: Tensor
    scores: Floats
    word_scores: Floats
    predicted: list[list[Fact]]


class PromptClassifier(torch.nn.Module):
    usual: Tensor
    """The mean head state at a concept's masks. Scores count from it, so that a concept does not
    win by being a common word."""

    def __init__(self, config: PromptConfig, lm: MaskedLM, base: KnowledgeBase) -> None:
        super().__init__()
        self.config, self.lm, self.network = config, lm, lm.network
        self.variant = VARIANTS[config.method]
        self.template = PromptTemplate.parse(config.template)
        self.verbalizer = Verbalizer(lm, config.words, config.masks)
        mask = lm.network.get_input_embeddings().weight[lm.tokenizer.mask_token_id]
        soft = mask.detach().float().repeat(self.template.count("soft"), 1)
        self.soft = torch.nn.Parameter(soft, requires_grad=False)
        self._probe = PromptTemplate.parse(config.concept_template)
        self._base, self._pronoun = base, shipped_templates(config.language).pronoun
        self._concepts, _ = word_vectors(lm, config.concepts, config.concept_masks)
        self.register_buffer("usual", torch.zeros(self._concepts.shape[1]))
        self.to(device())

    def train(self, mode: bool = True) -> Self:
        """WARP's network is the shared warm one, which must never be left with dropout on."""
        self.network.train(mode and self.variant.template is not None)
        return self

    def prepare(self, texts: Sequence[Text]) -> list[PromptInput]:
        mentions = [self.mentions(text) for text in texts]
        stated: list[list[Fact]] = [[] for _ in texts]
        if self.template.count("c"):
            stated = self._resolved(texts, mentions)
        prompts = []
        for text, own, facts in zip(texts, mentions, stated, strict=True):
            pairs = [(f.mention.entity, f.concept) for f in facts] or [(m.entity, "") for m in own]
            prompts.append(self.template.fill(text.text, pairs, self._pronoun))
        clozes = self.lm.clozes(prompts, self.config.masks, self.config.concept_masks)
        return [
            PromptInput(*row) for row in zip(texts, mentions, stated, prompts, clozes, strict=True)
        ]

    def mentions(self, text: Text) -> list[Mention]:
        if not (self.template.count("e") or self.variant.probes_apart):
            return []
        return self._base.mentions(text, guess=True)

    @torch.no_grad()
    def predict(self, texts: Sequence[Text]) -> Predictions:
        inputs = self.prepare(texts)
        states, concept_states = self._read(inputs, training=False)
        multi_task = self.variant.probes_apart or self.template.count("mask_c")
        mentions = [row.mentions if multi_task else [] for row in inputs]
        # These methods are never told a concept, so a single known one is predicted afresh.
        unknown = [
            m if len(m.concepts) > 1 else replace(m, concepts=(), source="model")
            for own in mentions
            for m in own
        ]
        facts = iter(self._choose(unknown, concept_states))
        return Predictions(
            inputs,
            states,
            self.verbalizer(states).cpu().numpy(),
            self.verbalizer.word_scores(states).cpu().numpy(),
            [[next(facts) for _ in own] for own in mentions],
        )

    def loss(self, examples: Sequence[tuple[PromptInput, int]]) -> Tensor:
        """Cross-entropy over the labels, plus that over the concepts for a multi-task method."""
        inputs, labels = zip(*examples, strict=True)
        states, concept_states = self._read(inputs, training=True)
        with torch.autocast(device().type, enabled=False):
            loss = cross_entropy(self.verbalizer(states), torch.tensor(labels, device=device()))
            if not len(concept_states):
                return loss
            known = [m.concepts for row in inputs for m in row.mentions]
            right = torch.tensor([[c in own for c in self.config.concepts] for own in known])
            scores = (concept_states - self.usual) @ self._concepts.to(device()).T
            # Any of an entity's concepts is right, and one that has none teaches nothing.
            right, taught = right.to(device()), right.any(1)
            chances = scores.log_softmax(1)[taught].masked_fill(~right[taught], -torch.inf)
            return loss - chances.logsumexp(1).sum() / len(examples)

    @torch.no_grad()
    def find_usual(self, texts: Sequence[Text]) -> bool:
        """Measure `usual` on these texts, and say whether the method has any use for it."""
        if self.template.count("mask_c"):
            states = self._read(self.prepare(texts), training=False)[1]
        elif self.template.count("c") or self.variant.probes_apart:
            states = self._probed([(t, m) for t in texts for m in self.mentions(t)])
        else:
            return False
        if len(states) > 1:
            self.usual = states.mean(0)
        return True

    def probe_prompt(self, text: Text, mention: Mention) -> Prompt:
        return self._probe.fill(text.text, [(mention.entity, "")], self._pronoun)

    def _read(self, inputs: Sequence[PromptInput], *, training: bool) -> tuple[Tensor, Tensor]:
        """States at each row's label, and at each concept that a multi-task method asks for."""
        if not inputs:
            return self.verbalizer.vectors[:0], self._concepts[:0]
        clozes, soft = [row.cloze for row in inputs], self.soft if len(self.soft) else None
        states, concept_states = self.lm.states(clozes, soft, training=training)
        if self.variant.probes_apart:
            wanted = [(row.text, mention) for row in inputs for mention in row.mentions]
            concept_states = self._probed(wanted, training=training)
        return states, concept_states

    def _probed(self, wanted: Sequence[tuple[Text, Mention]], *, training: bool = False) -> Tensor:
        if not wanted:
            return self.usual.new_zeros(0, len(self.usual))
        prompts = [self.probe_prompt(text, mention) for text, mention in wanted]
        clozes = self.lm.clozes(prompts, self.config.concept_masks)
        return self.lm.states(clozes, training=training)[0]

    def _resolved(self, texts: Sequence[Text], mentions: list[list[Mention]]) -> list[list[Fact]]:
        """A single known concept stands, and the probe settles the rest."""
        wanted = [(t, m) for t, own in zip(texts, mentions, strict=True) for m in own]
        wanted = [(text, mention) for text, mention in wanted if len(mention.concepts) != 1]
        probed = iter(self._choose([mention for _, mention in wanted], self._probed(wanted)))
        return [
            [Fact(m, m.concepts[0]) if len(m.concepts) == 1 else next(probed) for m in own]
            for own in mentions
        ]

    def _choose(self, mentions: Sequence[Mention], states: Tensor) -> list[Fact]:
        """Each mention's best concept: among its own, or among all where it has none."""
        if not mentions:
            return []
        names = sorted({*self.config.concepts, *(c for m in mentions for c in m.concepts)})
        vectors, _ = word_vectors(self.lm, names, self.config.concept_masks)
        places = {name: place for place, name in enumerate(names)}
        facts = []
        for mention, state in zip(mentions, (states - self.usual).cpu(), strict=True):
            choices = mention.concepts or self.config.concepts
            scores = vectors[[places[concept] for concept in choices]] @ state
            facts.append(Fact(mention, choices[int(scores.argmax())]))
        return facts
