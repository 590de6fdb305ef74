"""Templates, and the prompts that they make of a text.

Slots: `[x]` the text, `[mask]` the answer, `[e]` an entity, `[c]` its concept, `[mask_c]` its
concept for the model to fill in, and `[soft]` a trained vector. A clause that speaks only of the
entity is repeated for each entity, and left out where there is none.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Literal, NamedTuple, cast

import msgspec

from fewmark_shared.errors import InputError
from fewmark_shared.language import Language

Kind = Literal["words", "x", "e", "c", "mask", "mask_c", "soft"]

_SLOT = re.compile(r"\[(x|e|c|mask|mask_c|mask_h|soft)\]", re.IGNORECASE)
_CLAUSE_END = re.compile(r"(?<=[，。；,.;])|(?<=\[x\])(?![，。；,.;])|(?=\[x\])", re.IGNORECASE)
_OF_ENTITY = {"e", "c", "mask_c"}
_SHOWN_CHARACTERS = 60
_SOFT_TEMPLATE = "[soft][soft][soft][soft][x][soft][soft][mask][soft][soft]"


class Piece(NamedTuple):
    """The template's own words, or a slot and what it holds. Text never turns into a slot."""

    kind: Kind
    text: str = ""


Prompt = tuple[Piece, ...]


class ShippedTemplates(msgspec.Struct, frozen=True):
    """What ships with fewmark for one language. templates.toml explains the fields."""

    pronoun: str
    concepts: tuple[str, ...]
    sets: dict[str, dict[str, str]]


@cache
def shipped_templates(language: Language) -> ShippedTemplates:
    tables = tomllib.loads((files(__package__) / "templates.toml").read_text("utf-8"))
    return msgspec.convert(tables[language], ShippedTemplates)


@dataclass(frozen=True)
class PromptTemplate:
    """`stretches` are the template's parts in order, each with whether it is about the entity."""

    stretches: tuple[tuple[bool, Prompt], ...]

    @classmethod
    def parse(cls, source: str) -> "PromptTemplate":
        clauses = [tuple(_pieces(clause)) for clause in _CLAUSE_END.split(source) if clause]
        stretches = groupby(clauses, _is_about_entity)
        template = cls(tuple((about, sum(group, ())) for about, group in stretches))
        for slot in ("x", "mask"):
            if template.count(slot) != 1:
                raise InputError(f"a template needs [{slot}] exactly once")
        if template.count("mask_c") > 1:
            raise InputError("a template may have [mask_c] only once")
        fixed = [p.kind for about, pieces in template.stretches if not about for p in pieces]
        if "c" in fixed or "mask_c" in fixed:
            raise InputError("put a comma between a template's concept and its [mask]")
        return template

    def count(self, slot: str) -> int:
        return sum(piece.kind == slot for _, pieces in self.stretches for piece in pieces)

    def fill(self, text: str, facts: Sequence[tuple[str, str]] = (), pronoun: str = "") -> Prompt:
        """`facts` are (entity, concept) pairs, and `pronoun` stands for an entity without name."""
        prompt = []
        for about_entity, pieces in self.stretches:
            for entity, concept in facts if about_entity else (facts[:1] or [("", "")]):
                values = {"x": text, "e": entity or pronoun, "c": concept}
                prompt += [Piece(kind, values.get(kind, words)) for kind, words in pieces]
        return tuple(prompt)


def checked_template(choice: str, entry: str | None, language: Language) -> str:
    """That entry of the numbered set, or the user's own if it has the same kinds of slot."""
    sets = shipped_templates(language).sets
    if choice.isdigit() and choice not in sets:
        raise InputError(f"there is no template set {choice}: choose from {', '.join(sets)}")
    shipped = sets.get(choice, sets["1"])[entry] if entry else _SOFT_TEMPLATE
    if choice in sets:
        return shipped
    given, wanted = PromptTemplate.parse(choice), PromptTemplate.parse(shipped)
    for slot in ("e", "c", "mask_c", "soft"):
        if bool(given.count(slot)) != bool(wanted.count(slot)):
            fault = "needs" if wanted.count(slot) else "cannot use"
            raise InputError(f"this template {fault} [{slot}]; the method's own is: {shipped}")
    return choice


def written_out(prompt: Prompt, answer: str, concepts: Sequence[str] = ()) -> str:
    """A prompt for people to read, with the model's answers in brackets and a long text elided."""
    unused = iter(concepts)

    def write(piece: Piece) -> str:
        if piece.kind in ("mask", "mask_c"):
            return f"[{answer if piece.kind == 'mask' else next(unused)}]"
        if piece.kind == "soft":
            return "·"
        return piece.text if piece.kind == "words" else elided(piece.text)

    return "".join(map(write, prompt))


def elided(text: str) -> str:
    return text[:_SHOWN_CHARACTERS] + "…" if len(text) > _SHOWN_CHARACTERS else text


def _pieces(clause: str) -> Iterator[Piece]:
    for place, part in enumerate(_SLOT.split(clause)):
        if place % 2:
            yield Piece(cast(Kind, part.lower().removesuffix("_h")))
        elif part:
            yield Piece("words", part)


def _is_about_entity(clause: Prompt) -> bool:
    kinds = {piece.kind for piece in clause}
    return bool(kinds & _OF_ENTITY) and "mask" not in kinds
