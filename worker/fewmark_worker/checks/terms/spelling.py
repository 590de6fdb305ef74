"""Forgive a misspelling, but never into another word."""

import re
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from fewmark_worker.checks.sentences.tokens import stem
from fewmark_worker.checks.sentences.vocabulary import dictionary
from fewmark_worker.checks.terms.families import subject_words

# A short word is one slip from too many others. A long one may have two.
_SHORTEST, _LONG = 5, 9
# A word that is no commoner in the dictionary's corpus is not what a pupil meant (natron, origen).
_RARE = 100
# Parts that carry the meaning of a term, which the dictionary may lack: ethanal is not ethanol.
_ENDING = re.compile(r"(?:[aey]n(?:[ao]l|one|oic)|[aeyo]ne|[ao]l|[ai]te|ide|[ao]se|yl)$")
_BEGINNING = re.compile(
    r"hyp(?:er|o)|int(?:er|ra)|e(?:nd|x|ct)o|m[ai]cro|gl[uy]c|m?eth|[dt]r?i|an?|un|i[nm]"
)


@lru_cache(maxsize=65536)
def corrected(word: str, candidates: tuple[str, ...]) -> str:
    """The candidate that `word` is a misspelling of, or else `word`. All are stems."""
    if len(word) < _SHORTEST - 1 or word in candidates or word in subject_words():
        return word
    near = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=2, limit=2)
    if not near or (len(near) == 2 and near[0][1] == near[1][1]):
        return word
    meant, slips, _ = near[0]
    if len(meant) < (_SHORTEST if slips == 1 else _LONG) or _changes_meaning(word, meant):
        return word
    if word in dictionary() or word + "s" in dictionary():
        return word
    known = dictionary().known(dictionary().edit_distance_1(word))
    neighbours = {stem(w) for w in known if w[0] == word[0] and dictionary()[w] > _RARE}
    terms = process.extract(word, subject_words(), scorer=OSA.distance, score_cutoff=slips)
    return meant if neighbours | {term for term, _, _ in terms} <= {meant} else word


def _changes_meaning(word: str, meant: str) -> bool:
    endings = [match[0] for text in (word, meant) if (match := _ENDING.search(text))]
    beginnings = [match[0] for text in (word, meant) if (match := _BEGINNING.match(text))]
    is_prefixed = word.endswith(meant) or meant.endswith(word)
    # A consonant may be dropped, added or misplaced, but not replaced: cytokine is not cytosine.
    typed, intended = _consonants(word), _consonants(meant)
    sounds_alike = Indel.distance(typed, intended) <= 1 or sorted(typed) == sorted(intended)
    return is_prefixed or not sounds_alike or 2 in (len(set(endings)), len(set(beginnings)))


def _consonants(word: str) -> str:
    word = re.sub("c(?=[eiy])|z", "s", word.replace("ph", "f")).replace("k", "c")
    return re.sub(r"(.)\1", r"\1", re.sub("[aeiouyh]", "", word))
