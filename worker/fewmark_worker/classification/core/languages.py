"""Tell which texts the models for one language can read, and put emoji into words."""

import re
from collections.abc import Sequence
from functools import cache

import emoji
import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from fewmark_shared.language import HAN, Language, language_of
from fewmark_worker.arrays import Integers

_LEAST_ENGLISH = 0.002
"""The chance of English below which a text is not. A few words leave most languages possible."""
_MOST_FOREIGN = 0.05
"""Of a batch. So many go to review, rather than have a weaker encoder read all the others."""
_TEXTS_TO_TELL_BY, _CHARACTERS_TO_TELL_BY = 1000, 300
_KANA_OR_HANGUL = re.compile("[\u3041-\u3096\u30a1-\u30fa\uac00-\ud7a3]")
_HAN = re.compile(f"[{HAN}]")
_WORD = re.compile(r"[^\W\d_]{2,}")


def is_foreign(text: str, language: Language) -> bool:
    """Whether the text has words, and they are clearly in another language."""
    text = " ".join(_WORD.findall(text[:_CHARACTERS_TO_TELL_BY]))
    if not text:
        return False
    if language == "zh":
        return bool(_KANA_OR_HANGUL.search(text)) or not _HAN.search(text)
    if language_of([text]) == "zh":
        return True
    return bool(dict(_identifier().rank(text.lower()))["en"] < _LEAST_ENGLISH)


def needs_multilingual(texts: Sequence[str], names: Sequence[str], language: Language) -> bool:
    """`language` is the batch's main one. The English encoders must read the labels' names too."""
    sample = texts[:_TEXTS_TO_TELL_BY]
    if sum(is_foreign(text, language) for text in sample) > _MOST_FOREIGN * len(sample):
        return True
    letters = [letter for letter in "".join(names) if letter.isalpha()]
    return language == "en" and 2 * sum(map(str.isascii, letters)) < len(letters)


def numbered(texts: Sequence[str]) -> Integers:
    """A number for each text's likeliest language."""
    found = [_identifier().classify(text[:_CHARACTERS_TO_TELL_BY])[0] for text in texts]
    return np.unique(found, return_inverse=True)[1]


def emoji_in_words(text: str, language: Language) -> str:
    def name(_: str, facts: dict[str, str]) -> str:
        return f" {facts.get(language, facts['en']).strip(':').replace('_', ' ')} "

    if text.isascii():
        return text
    emoji.config.load_language(language)
    return emoji.replace_emoji(text, name)


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
