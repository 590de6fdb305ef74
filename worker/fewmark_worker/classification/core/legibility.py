"""Find the texts that a model cannot read, or that hold nothing to read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import emoji

from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence.classification import NoContent, Unreadable
from fewmark_shared.options import Pretrained
from fewmark_worker.classification.core.languages import is_foreign
from fewmark_worker.runtime.models import Models

_MOST_UNREAD = 0.25
"""From this share of its words on, what is unread may well be what a text is about."""
_TOKENS_OF_A_SCRIPT = 1000
"""English vocabularies have up to 500 tokens of another script, as single letters."""
_TOKEN_STEP = 8
"""A vocabulary is sampled, as decoding all of a multilingual one takes a second."""
_BYTES_A_TOKEN = 1000
_FILLER = re.compile(
    r"[a-z]{1,2}|okay|yes|yeah|yep|nope|hello|hey|bye|thanks?|thx|you|please|lol|hm+|(ha)+"
    r"|[嗯哦噢啊呀哈呵嘿吧呢吗了的好是对行谢你您]+|收到|再见",
    re.IGNORECASE,
)
"""Greetings, acknowledgements and words of a letter or two, which alone are about nothing."""
_WORDS_SHOWN = 3


class Alphabet:
    """The characters that a model reads: those that it has tokens for, in a script that it knows.

    Any model can spell out a script that it never learnt, so the vocabulary has to tell.
    """

    def __init__(self, tokenizer: Any, *, lower_case: bool = False) -> None:
        self._tokenizer, self._lower_case = tokenizer, lower_case
        sample = tokenizer.batch_decode([[i] for i in range(0, len(tokenizer), _TOKEN_STEP)])
        scripts = Counter(_script(token[-1]) for token in sample if token[-1:].isalpha())
        enough = min(_TOKENS_OF_A_SCRIPT / _TOKEN_STEP, max(scripts.values(), default=0))
        self._scripts = {script for script, count in scripts.items() if count >= enough}
        self.reads = cache(self._reads)

    @classmethod
    def warm(
        cls, models: Models, pretrained: Pretrained, *, lower_case: bool = False
    ) -> "Alphabet":
        pinned = models.pin(pretrained)
        return models.warm.get(
            (pinned, cls.__name__, lower_case),
            lambda: cls(models.tokenizer(pinned), lower_case=lower_case),
            lambda alphabet: _BYTES_A_TOKEN * len(alphabet._tokenizer),
        )

    def _reads(self, character: str) -> bool:
        if not character.isalpha() or unicodedata.category(character) == "Lm":
            return not _is_picture(character)
        ids = self._tokenizer(character.lower() if self._lower_case else character).input_ids
        return _script(character) in self._scripts and self._tokenizer.unk_token_id not in ids


def illegible(
    text: str,
    spans: Sequence[Span],
    alphabets: Sequence[Alphabet],
    *,
    reads_emoji: bool = False,
    only_english: bool = False,
) -> Evidence | None:
    """Why the text can get no automatic label, if so. `spans` are its `word_spans`."""
    words = {(start, end): text[start:end] for start, end in spans}
    words = {s: w for s, w in words.items() if any(map(str.isalpha, w)) or _is_picture(w[0])}
    unread = [s for s, w in words.items() if not all(all(map(a.reads, w)) for a in alphabets)]
    unread = [span for span in unread if not (reads_emoji and emoji.is_emoji(words[span]))]
    if only_english and is_foreign(text, "en") and len(unread) < _MOST_UNREAD * len(words):
        unread = list(words)
    if unread and len(unread) >= _MOST_UNREAD * len(words):
        shown = unread[:_WORDS_SHOWN]
        return Unreadable(tuple(dict.fromkeys(words[span] for span in shown)), spans=tuple(shown))
    if all(map(_FILLER.fullmatch, words.values())):
        return NoContent()
    return None


def _script(letter: str) -> str:
    """Such as LATIN, CYRILLIC or CJK. The two kana are learnt together, and count as one."""
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "?")
    return name.split()[0].replace("KATAKANA", "HIRAGANA")


def _is_picture(character: str) -> bool:
    """An emoji or the like. The symbols before the arrows are signs, such as ° and ™."""
    return character >= "←" and unicodedata.category(character) == "So"
