"""Turn what a model puts at the masks into scores for labels."""

from collections.abc import Sequence
from statistics import median_high

import torch
from torch import Tensor

from fewmark_shared.records import Label
from fewmark_worker.classification.core.masked_lm import MaskedLM

_MOST_MASKS = 8


def label_words(label: Label) -> tuple[str, ...]:
    """The label's name as it would be written in a sentence, then its other words."""
    return tuple(dict.fromkeys([label.name.replace("_", " "), *label.words]))


def masks_for(lm: MaskedLM, words: Sequence[str]) -> int:
    """One prompt serves all words, so it has as many masks as the middling word has tokens."""
    spelt = set(lm.spell(words))
    order_matters = len({tuple(sorted(tokens)) for tokens in spelt}) < len(spelt)
    return min(max(median_high(map(len, spelt)), 1 + order_matters), _MOST_MASKS)


@torch.no_grad()
def word_vectors(lm: MaskedLM, words: Sequence[str], width: int) -> tuple[Tensor, Tensor]:
    """Weights and biases that give each word's score from `width` head states laid end to end.

    A word of `width` tokens gets the sum of their logits. Any other is stretched or squeezed
    over the masks, so that all its tokens count equally and no word gains by its length. Each
    mask then counts once for every word, so the softmax's denominator, the only part that needs
    the whole vocabulary, is the same for all and can be left out.
    """
    vectors, biases = [], []
    for tokens in map(list, lm.spell(words)):
        grid = torch.eye(len(tokens)).repeat_interleave(width, 0)
        shares = grid.view(width, len(tokens), len(tokens)).mean(1)
        vectors.append((shares @ lm.decoder.weight[tokens].float().cpu()).flatten())
        bias = torch.zeros(len(tokens)) if lm.decoder.bias is None else lm.decoder.bias[tokens]
        biases.append((shares @ bias.float().cpu()).sum())
    return torch.stack(vectors), torch.stack(biases)


class Verbalizer(torch.nn.Module):
    """A label's score is the weighted mean of its words' scores."""

    owners: Tensor

    def __init__(self, lm: MaskedLM, words: Sequence[Sequence[str]], width: int) -> None:
        super().__init__()
        flat = [word for own in words for word in own]
        vectors, biases = word_vectors(lm, flat, width)
        self.vectors = torch.nn.Parameter(vectors, requires_grad=False)
        self.biases = torch.nn.Parameter(biases, requires_grad=False)
        self.weights = torch.nn.Parameter(torch.zeros(len(flat)), requires_grad=False)
        owners = torch.eye(len(words)).repeat_interleave(torch.tensor(list(map(len, words))), 1)
        self.register_buffer("owners", owners, persistent=False)
        self._lengths = torch.tensor([len(tokens) for tokens in lm.spell(flat)])

    def forward(self, states: Tensor) -> Tensor:
        shares = (self.weights + self.owners.log()).softmax(1)
        return self.word_scores(states) @ shares.T

    @torch.no_grad()
    def level(self, states: Tensor, *, each_word: bool) -> None:
        """Make words of every length score the same on average over `states`.

        That changes nothing among words of one length, which is the paper's case. With
        `each_word` it is KPT's contextualised calibration.
        """
        means = self.word_scores(states).mean(0)
        groups = torch.arange(len(means)) if each_word else self._lengths
        for group in groups.unique():
            self.biases[groups == group] -= means[groups == group].mean()

    def word_scores(self, states: Tensor) -> Tensor:
        return states @ self.vectors.T + self.biases
