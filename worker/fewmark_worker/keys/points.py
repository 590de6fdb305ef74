"""Divide a key, as it was printed, into marking points: by its parts, its marks and its kinds."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from fewmark_shared.language import HAN, language_of
from fewmark_shared.records import Point, Question
from fewmark_worker.arithmetic import builds_on, is_computable
from fewmark_worker.checks.choice import read_listed, verdict_of
from fewmark_worker.keys.labels import printed_labels, spans_after
from fewmark_worker.keys.marks import (
    Credit,
    as_increments,
    credits_in,
    shared_evenly,
    without_marks,
)
from fewmark_worker.keys.sections import answer_section


class Division(NamedTuple):
    """`question` has the points that were found. `shared` says that marks were not printed."""

    question: Question
    shared: bool = False


def divide(question: Question) -> Division:
    """Points that the user gave stand as they are, and so does a key with several references."""
    point, *others = question.points
    if others or len(point.references) != 1 or read_listed(point.references[0], question.text):
        return Division(question)
    parts = _parts(answer_section(point.references[0]), question.text)
    step = point.step or (1 if point.max_score % 1 == 0 else 0.5)
    credits = _printed(parts, point.max_score)
    credits = credits or _with_marks(
        parts, _asked_marks(question.text, len(parts), point.max_score)
    )
    shared = credits is None
    credits = credits or _with_marks(parts, shared_evenly(point.max_score, len(parts), step))
    word = "要点" if language_of([question.text, *point.references]) == "zh" else "point "
    points = []
    for (name, _), own in zip(parts, credits or (), strict=False):
        groups = [each for group in _grouped(own) for each in _by_kind(group, step)]
        shared |= len(groups) > len(_grouped(own))
        for place, group in enumerate(groups, 1):
            full_name = f"{name} {word}{place}".strip() if len(groups) > 1 else name
            points.append(_point(point, full_name, group))
    if len(points) < 2:
        return Division(question)
    return Division(replace(question, points=tuple(points)), shared)


def parts_of(text: str) -> tuple[str, list[tuple[str, str]]]:
    """What stands before the first label, and each part's name and text."""
    labels = printed_labels(text)
    spans = spans_after(text, labels) if labels else []
    parts = [(label.name, text[slice(*span)]) for label, span in zip(labels, spans, strict=True)]
    return text[: labels[0].start] if labels else text, parts


def asked_parts(question: str) -> tuple[str, list[tuple[str, str]]]:
    """As `parts_of`, but data may be numbered too, before the `要求` that are."""
    data, heading, rest = question.rpartition("要求")
    stem, parts = parts_of(rest)
    return (data + heading + stem, parts) if parts else parts_of(question)


_WORD = re.compile(rf"[{HAN}]|[a-z]{{3}}")
_LONGEST_HEADING = 12
_LONGEST_VERDICT = 24
_CLAUSE_END = re.compile(r"[，,。;；:：\n]|\.(?!\d)| (?=because\b|as\b|since\b)")
_REASON = re.compile(r"(?<=\S)[，,。;；. ]+(?:because\b|since\b|reason:|理由[:：是]|因为)")
_ENTRY = re.compile(r"(?<=\S)[\s。；;，,]+(?=借\s*[:：]|Dr\b)")


def _parts(key: str, question: str) -> list[tuple[str, str]]:
    """Each part's name and text; one with no name if there are none.

    Numbered steps and bullet points are no parts, unless the question has them too.
    """
    heading, parts = parts_of(key)
    asked = asked_parts(question)[1]
    bracketed = bool(parts) and printed_labels(key)[0].style in ("brackets", "ordinal", "enclosed")
    blanks = len(re.findall(r"_{2,}|[(（]\s*[)）]", question)) == len(parts)
    if not parts or not all(text.strip() for _, text in parts):
        return [("", key)]
    if len(heading.strip()) > _LONGEST_HEADING or not (asked or bracketed or blanks):
        return [("", key)]
    found = []
    for place, (name, text) in enumerate(parts):
        lead, inner = parts_of(text)
        asked_inner = parts_of(asked[place][1])[1] if place < len(asked) else []
        if inner and len(inner) == len(asked_inner) and not lead.strip():
            found += [(name + own, words) for own, words in inner]
        else:
            found.append((name, text))
    return found


def _printed(parts: Sequence[tuple[str, str]], total: float) -> list[list[Credit]] | None:
    """Each part's credits, if all print theirs and they make the total."""
    credits = [_unnumbered(credits_in(text)) for _, text in parts]
    marks = as_increments([credit.marks for own in credits for credit in own], total)
    if marks is None or not all(credits) or not all(marks):
        return None
    increments = iter(marks)
    return [[credit._replace(marks=next(increments)) for credit in own] for own in credits]


def _unnumbered(credits: list[Credit]) -> list[Credit]:
    """`①光 ②水` numbers its points, and no answer need. Verdicts and choices need their numbers."""
    labels = printed_labels(joined := "\n".join(credit.text for credit in credits))
    texts = [joined[slice(*span)].strip() for span in spans_after(joined, labels)] if labels else []
    if len(texts) != len(credits) or not all(map(_is_worded, texts)):
        return credits
    pairs = list(zip(credits, labels, texts, strict=True))
    if not all(joined.startswith(credit.text, label.start) for credit, label, _ in pairs):
        return credits
    return [credit._replace(text=text) for credit, _, text in pairs]


def _is_worded(text: str) -> bool:
    has_words = _WORD.search(text) and not re.search("[①-⑳]", text)
    return bool(has_words) and not (verdict_of(text) or is_computable(text))


def _asked_marks(question: str, count: int, total: float) -> list[float] | None:
    """The marks that the question prints for its parts, if they make the total."""
    asked = [sum(credit.marks for credit in credits_in(t)) for _, t in asked_parts(question)[1]]
    return asked if len(asked) == count and all(asked) and math.isclose(sum(asked), total) else None


def _with_marks(
    parts: Sequence[tuple[str, str]], marks: Sequence[float] | None
) -> list[list[Credit]] | None:
    if marks is None:
        return None
    return [[Credit(without_marks(text), own)] for (_, text), own in zip(parts, marks, strict=True)]


def _grouped(credits: Sequence[Credit]) -> list[list[Credit]]:
    """Steps towards one result stay together, as that result earns them all."""
    groups = [[credits[0]]]
    for earlier, credit in pairwise(credits):
        if earlier.method or builds_on(credit.text, earlier.text):
            groups[-1].append(credit)
        else:
            groups.append([credit])
    return groups


def _by_kind(group: list[Credit], step: float) -> list[list[Credit]]:
    """A verdict, an amount, a reason and a journal entry under one mark each get a share."""
    if len(group) > 1:
        return [group]
    texts, rest = [], group[0].text
    opening, *others = _CLAUSE_END.split(rest, 1)
    if others and len(opening) <= _LONGEST_VERDICT and verdict_of(opening):
        texts, rest = [opening], others[0]
    for piece in _ENTRY.split(rest, 1):
        claim, *reason = _REASON.split(piece, 1)
        worded = reason and is_computable(claim) and "=" not in reason[0]
        texts += [claim, *reason] if worded else [piece]
    texts = [text.strip() for text in texts if any(map(str.isalnum, text))]
    marks = shared_evenly(group[0].marks, len(texts) or 1, step)
    if marks is None or len(texts) < 2 or not any(map(is_computable, texts)):
        return [group]
    return [[group[0]._replace(text=t, marks=own)] for t, own in zip(texts, marks, strict=True)]


def _point(whole: Point, name: str, group: Sequence[Credit]) -> Point:
    """Steps keep their marks, for `method_marks` to read."""
    marks = round(sum(credit.marks for credit in group), 9)
    lines = [
        f"{credit.text}{' (ft)' * credit.follows_through}"
        + (f" [{credit.marks:g}]" if len(group) > 1 else "")
        for credit in group
    ]
    return replace(whole, name=name, references=("\n".join(lines),), max_score=marks)
