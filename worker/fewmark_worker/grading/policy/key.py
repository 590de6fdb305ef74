"""The answers that the question and its key settle by themselves."""

import re
from typing import NamedTuple

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import CopiesQuestion, NoAttempt
from fewmark_shared.records import Question
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer, once_per_answer
from fewmark_worker.grading.policy.attachments import without_attachments
from fewmark_worker.grading.policy.wording import keywords_of
from fewmark_worker.text.attempts import is_no_attempt
from fewmark_worker.text.forms import copy_key, is_content
from fewmark_worker.text.garbling import is_mostly_odd, odd_characters

_BETWEEN_REFERENCES = re.compile(r"(?:[\s.,;、。①-⑳]|and|\(?\d[.)、])*+")


class KeyMatch(NamedTuple):
    is_reference: bool
    """It gives one reference for each point, word for word, and says nothing else."""
    emptiness: Evidence | None
    """Why the answer says nothing at all, if that is so."""
    may_be_garbled: bool
    """The answer, or a reference beside an answer that was not garbled with it."""
    beside_attachment: str | None
    """What else an answer says that mentions a file or a picture. None if it mentions none."""


class KeyMatcher:
    """Tells the answers that repeat a reference, say nothing, or point to an attachment."""

    def __init__(self, question: Question, parser: AnswerParser) -> None:
        texts = question.references
        self.references = [parser.parse(text) for text in texts]
        asked = parser.parse(question.text)
        self._text, self._asked = "\n".join(texts), asked.squeezed
        self._known = question.text + self._text
        self._odd_reference = any(map(is_mostly_odd, texts))
        self._by_point = [
            sorted(filter(None, map(copy_key, point.references)), key=len, reverse=True)
            for point in question.points
        ]
        self._squeezed = {reference.squeezed for reference in self.references}
        whole = self.references if len(question.points) == 1 else []
        # In a reference with no words, such as [2, 9), the punctuation may be what is marked.
        self._gists = {keywords_of(r) for r in whole if any(map(is_content, r.words))} - {()}
        self.own_words = " ".join(parsed.folded for parsed in (asked, *self.references))
        """Of the question and the references, folded."""

    def match(self, parsed: ParsedAnswer) -> KeyMatch:
        return _match(parsed, self)

    def _is_reference(self, parsed: ParsedAnswer) -> bool:
        rest = parsed.copy_key
        for references in self._by_point:
            found = next((reference for reference in references if reference in rest), None)
            if found is None:
                return False
            rest = rest.replace(found, "", 1)
        return not rest or (len(self._by_point) > 1 and bool(_BETWEEN_REFERENCES.fullmatch(rest)))

    def restates_reference(self, parsed: ParsedAnswer) -> bool:
        """It is a reference, but perhaps for case, punctuation, endings and filler words.

        Not where a check is sure that those make it wrong, as with two options.
        """
        alike = self.match(parsed).is_reference or keywords_of(parsed) in self._gists
        return alike and all(c.prose or c.needs_review or c.share == 1 for c in parsed.checks)

    def _emptiness(self, parsed: ParsedAnswer) -> Evidence | None:
        squeezed = parsed.squeezed
        rest = squeezed.replace(self._asked, "")
        if squeezed in self._squeezed or not is_no_attempt(rest):
            return None
        # 不会 also means "it will not", and a dash may be the sign that was asked for.
        if rest == "不会" and re.search("会不会|是否会|会.*[吗么]|不会", self.own_words):
            return None
        return NoAttempt() if rest == squeezed else CopiesQuestion()

    def _may_be_garbled(self, text: str) -> bool:
        if text.isascii():
            return False
        if odd_characters(text, self._known):
            return True
        return self._odd_reference and not odd_characters(text)

    def _beside_attachment(self, text: str) -> str | None:
        rest = without_attachments(text, self._text)
        return None if rest == text else rest


@once_per_answer
def _match(parsed: ParsedAnswer, key: KeyMatcher) -> KeyMatch:
    return KeyMatch(
        key._is_reference(parsed),
        key._emptiness(parsed),
        key._may_be_garbled(parsed.text),
        key._beside_attachment(parsed.text),
    )
