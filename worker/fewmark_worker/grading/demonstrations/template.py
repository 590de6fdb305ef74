"""The prompt T(x, D, r, y), as token ids. The model's next token is y.

    Reference: r      \\
    Answer: x          > for each demonstration in D, then for the answer to be marked
    Correct: y        /

Each field is tokenised apart from the template, on one line, with nothing in it that the model
could take for a special token, a markup token or a field's name. So no text can forge a
demonstration, and cutting a field leaves the template whole.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from fewmark_shared.errors import ModelError
from fewmark_worker.arithmetic import MARKUP_TOKENS, markup
from fewmark_worker.grading.demonstrations.augmentation import Example
from fewmark_worker.grading.demonstrations.labels import LabelToken

Tokens = tuple[int, ...]

_INSTRUCTION = "Is each answer correct?"
_REFERENCE, _ANSWER, _CUE = "\n\nReference:", "\nAnswer:", "\nCorrect:"
_WORDS = {LabelToken.NO: " no", LabelToken.PARTLY: " partly", LabelToken.YES: " yes"}
_FIELD_NAME = re.compile(r"(reference|answer|correct)(?:\s*:)+", re.IGNORECASE)
_MARKUP_TOKEN = re.compile(f"({'|'.join(map(re.escape, MARKUP_TOKENS))})")

_LONGEST_PROMPT = 2048
# Bounds the work on a huge text. No token that stands for text is likely to be longer.
_CHARACTERS_A_TOKEN = 16


@dataclass(frozen=True)
class Prompt:
    tokens: Tokens
    demonstrations: tuple[Example, ...]
    answer_cut: bool
    reference_cut: bool


class MarkingTemplate:
    """The markup tokens are numbered from the end of the network's own vocabulary."""

    def __init__(self, tokenizer: Any, network: Any, *, with_markup: bool) -> None:
        self._tokenizer, self._with_markup = tokenizer, with_markup
        positions = getattr(network.config, "max_position_embeddings", _LONGEST_PROMPT)
        self._window = min(positions, _LONGEST_PROMPT)
        vocabulary = network.get_input_embeddings().num_embeddings
        self._markup_ids = {token: vocabulary + n for n, token in enumerate(MARKUP_TOKENS)}
        added = [token for token in tokenizer.get_added_vocab() if len(token.strip()) > 1]
        self._reserved = re.compile("|".join(map(re.escape, [*MARKUP_TOKENS, *added])))
        self._start = tuple(tokenizer(_INSTRUCTION).input_ids)
        self._reference, self._answer, self._cue = map(self._plain, (_REFERENCE, _ANSWER, _CUE))
        self._field = lru_cache(maxsize=1024)(self._tokenise_field)

        self.label_ids = tuple(
            self._plain(_CUE + _WORDS[one])[len(self._cue)] for one in LabelToken
        )
        if len(set(self.label_ids)) < len(LabelToken):
            raise ModelError("the language model's tokens do not tell no, partly and yes apart")
        self.brackets = tuple(
            self._plain("[" if token.startswith("[s") else "]")[-1] for token in MARKUP_TOKENS
        )
        """For each markup token, an ordinary token of like meaning."""

    def prompt(
        self, answer: str, nearest: Sequence[Example], reference: str, labels: Sequence[LabelToken]
    ) -> Prompt:
        """Of `nearest`, those are shown whose label is among the `labels` that the point allows.

        The demonstrations' fields get at most a quarter of the window, and the reference another.
        """
        tokens, shown, short = self._start, [], self._window // (4 * 2 * len(LabelToken))
        for example in nearest:
            if example.label is not None and example.label in labels:
                tokens += self._reference + self._field(example.reference, short)[0]
                tokens += self._answer + self._field(example.answer, short)[0]
                tokens += (*self._cue, self.label_ids[example.label])
                shown.append(example)
        field, reference_cut = self._field(reference, self._window // 4)
        tokens += self._reference + field + self._answer
        room = self._window - len(tokens) - len(self._cue)
        if room <= 0:
            raise ModelError(f"the language model reads only {self._window} tokens: too few")
        field, answer_cut = self._tokenise_field(answer, room)
        return Prompt(tokens + field + self._cue, tuple(shown), answer_cut, reference_cut)

    def _tokenise_field(self, text: str, limit: int) -> tuple[Tokens, bool]:
        """At most `limit` tokens, and whether the text was cut."""
        head = text[: limit * _CHARACTERS_A_TOKEN]
        line = self._reserved.sub(lambda token: " ".join(token[0]), head)
        line = markup(line) if self._with_markup else line
        line = "; ".join(" ".join(part.split()) for part in line.splitlines() if part.strip())
        tokens: Tokens = ()
        for part in filter(None, _MARKUP_TOKEN.split(_FIELD_NAME.sub(r"\1 ", f" {line}"))):
            tokens += (self._markup_ids[part],) if part in self._markup_ids else self._plain(part)
        return tokens[:limit], len(tokens) > limit or len(head) < len(text.rstrip())

    def _plain(self, text: str) -> Tokens:
        return tuple(self._tokenizer(text, add_special_tokens=False, verbose=False).input_ids)
