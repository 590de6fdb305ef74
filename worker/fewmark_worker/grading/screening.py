"""Find the marks that may be a person's slip, before any method learns from them.

Two agreeing marks on copies of an answer are never doubted, nor is a habit that several samples
show.
"""

from collections import Counter

import numpy as np

from fewmark_shared.records import HumanMark, Question, agrees
from fewmark_worker.grading.lexical.process import OrdinalProcess
from fewmark_worker.grading.lexical.trainer import LexicalFit, Trainer
from fewmark_worker.grading.policy.key import KeyMatcher
from fewmark_worker.grading.policy.wording import is_near_copy
from fewmark_worker.grading.samples import MarkedAnswer, distinct
from fewmark_worker.grading.scale import add_up
from fewmark_worker.method import TrainingSet
from fewmark_worker.text.forms import copy_key

_FEWEST_OTHERS = 5
_SLIP_RATE = 0.02
"""How often a marker is taken to give a mark that they did not mean."""
_WRONG_ROWS = 0.5
"""A mark is doubted once it is expected to make this many rows wrong, its own included."""
_FAR = 0.5
"""Marks are very different when this share of the maximum lies between them."""


def screen(
    training_set: TrainingSet[Question, HumanMark], trainer: Trainer, seed: int
) -> tuple[Trainer, tuple[MarkedAnswer, ...]]:
    """The course without the samples that would mislead, and those whose marks are contradicted.

    A mark that may be the first sign of something stays in the course: one against the rules
    alone, which cannot overrule them, and a surprising one for an answer unlike any other.
    """
    key = KeyMatcher(trainer.question, trainer.parser)

    def without(trainer: Trainer, dropped: set[MarkedAnswer], smoothing: float = 0.0) -> Trainer:
        kept = [sample for sample in trainer.marked if sample not in dropped]
        return Trainer(training_set, kept, trainer.parser, seed, smoothing) if dropped else trainer

    # The mark of an answer with an attachment is for something that its text does not show.
    unseen = {m for m in trainer.marked if key.beside_attachment(m.text) is not None}
    trainer = without(trainer, unseen)
    order, against_key = trainer.marked, _against_key(trainer, key)
    trainer = without(trainer, against_key)
    contradicted, outvoted = (
        against_key | _against_rules(trainer),
        _outvoted(training_set, trainer, key),
    )
    if not trainer.rules_suffice and len(trainer.samples) > _FEWEST_OTHERS:
        lexical = trainer.learn()
        against_others = _against_others(training_set, trainer, lexical, key)
        contradicted |= against_others
        misleading = {sample for sample in against_others if _has_rival(sample, trainer, key)}
        # The mark may be right and the model wrong, so the model must grow no surer for losing it.
        trainer = without(
            trainer, misleading, max(p.posterior.smoothing for p in lexical.processes)
        )
    return trainer, (*(sample for sample in order if sample in contradicted), *outvoted)


def _against_key(trainer: Trainer, key: KeyMatcher) -> set[MarkedAnswer]:
    """Marks taken from a reference, or given for no attempt, with no second mark like them."""
    top, lowered, raised = trainer.question.max_score, set(), set()
    for sample in trainer.marked:
        parsed = trainer.parser.parse(sample.text)
        if not agrees(sample.score, top, top) and key.restates_reference(parsed):
            pairs = zip(trainer.overrides, parsed.checks, strict=True)
            if not any(overrides.is_overruled(check) for overrides, check in pairs):
                lowered.add(sample)
        elif not agrees(sample.score, 0, top) and key.emptiness(parsed):
            raised.add(sample)
    return {m for kind in (lowered, raised) if sum(m.votes for m in kind) == 1 for m in kind}


def _against_rules(trainer: Trainer) -> set[MarkedAnswer]:
    departs = np.any([overrides.lone_departures() for overrides in trainer.overrides], axis=0)
    return {m for m, alone in zip(trainer.marked, departs, strict=False) if alone and m.votes == 1}


def _outvoted(
    training_set: TrainingSet[Question, HumanMark], trainer: Trainer, key: KeyMatcher
) -> list[MarkedAnswer]:
    """Lone marks for an answer that several others, or the key and one other, mark otherwise."""
    top = trainer.question.max_score
    standing = {
        copy_key(m.text): m.score
        for m in trainer.marked
        if m.support < 1
        if m.votes > 1 or (m.score == top and key.restates_reference(trainer.parser.parse(m.text)))
    }
    dissent = [
        sample
        for sample in training_set.samples
        if not agrees(
            sample.human.score, standing.get(copy_key(sample.text.text), sample.human.score), top
        )
    ]
    return [marked for marked in distinct(dissent, 0) if marked.votes == 1]


def _has_rival(sample: MarkedAnswer, trainer: Trainer, key: KeyMatcher) -> bool:
    """A reference or another sample is nearly the same answer, with a very different mark."""
    top, parse = trainer.question.max_score, trainer.parser.parse
    others = [(r, top) for r in key.references] + [(parse(m.text), m.score) for m in trainer.marked]
    far = (other for other, score in others if abs(score - sample.score) >= _FAR * top)
    return any(is_near_copy(parse(sample.text), other) for other in far)


def _against_others(
    training_set: TrainingSet[Question, HumanMark],
    trainer: Trainer,
    lexical: LexicalFit,
    key: KeyMatcher,
) -> set[MarkedAnswer]:
    """Marks where the other samples foresee a very different one.

    The more rows a mark would settle, the less sure of that they need to be.
    """
    rows: Counter[str] = Counter()
    for text, count in (*training_set.batch.items(), *training_set.copies.items()):
        rows[copy_key(text.text)] += count
    opinions = list(map(OrdinalProcess.second_opinion, lexical.processes, lexical.likelihoods))
    totals, chances = add_up(trainer.scales, opinions)
    top, doubted = trainer.question.max_score, set()
    for sample, foreseen in zip(trainer.marked, chances, strict=False):
        parsed = trainer.parser.parse(sample.text)
        as_key = sample.score == top and key.restates_reference(parsed)
        far = foreseen[np.abs(totals - sample.score) >= _FAR * top].sum()
        slip = _SLIP_RATE * far / (_SLIP_RATE * far + (1 - _SLIP_RATE) * (1 - far))
        costly = slip * (1 + rows[copy_key(sample.text)]) >= _WRONG_ROWS
        if sample.votes == 1 and far > 1 / 2 and costly and not as_key:
            doubted.add(sample)
    return doubted
