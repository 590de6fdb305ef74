"""Find the marks that may be a person's slip, before any method learns from them.

Two agreeing marks on copies of an answer are never doubted, nor is a habit that several samples
show.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fewmark_shared.records import agrees
from fewmark_worker.grading import constants
from fewmark_worker.grading.lexical.trainer import PointFit, Trainer
from fewmark_worker.grading.policy.key import KeyMatcher
from fewmark_worker.grading.policy.wording import near_copies
from fewmark_worker.grading.samples import MarkedAnswer, distinct
from fewmark_worker.grading.scale import add_up
from fewmark_worker.text.forms import copy_key

_FEWEST_OTHERS = 5


def screen(trainer: Trainer) -> tuple[Trainer, tuple[MarkedAnswer, ...]]:
    """The trainer without the samples that would mislead, and those whose marks are contradicted.

    A mark that may be the first sign of something is still learnt from: one against the rules
    alone, which cannot overrule them, and a surprising one for an answer unlike any other.
    """
    key = KeyMatcher(trainer.question, trainer.parser)
    # The mark of an answer with an attachment is for something that its text does not show.
    parse = trainer.parser.parse
    unseen = {m for m in trainer.marked if key.match(parse(m.text)).beside_attachment is not None}
    trainer = _without(trainer, unseen)
    order, against_key = trainer.marked, _against_key(trainer, key)
    trainer = _without(trainer, against_key)
    contradicted, outvoted = against_key | _against_rules(trainer), _outvoted(trainer, key)
    if not trainer.rules_suffice and len(trainer.samples) > _FEWEST_OTHERS:
        points = trainer.plain_fit.points
        against_others = _against_others(trainer, points, key)
        contradicted |= against_others
        misleading = {sample for sample in against_others if _has_rival(sample, trainer, key)}
        # The mark may be right and the model wrong, so the model must grow no surer for losing it.
        trainer = _without(trainer, misleading, max(p.process.posterior.smoothing for p in points))
    return trainer, (*(sample for sample in order if sample in contradicted), *outvoted)


def _without(trainer: Trainer, dropped: set[MarkedAnswer], smoothing: float = 0.0) -> Trainer:
    kept = [sample for sample in trainer.marked if sample not in dropped]
    return trainer.with_samples(kept, smoothing) if dropped else trainer


def _against_key(trainer: Trainer, key: KeyMatcher) -> set[MarkedAnswer]:
    """Marks taken from a reference, or given for no attempt, with no second mark like them."""
    top, lowered, raised = trainer.question.max_score, set(), set()
    for sample in trainer.marked:
        parsed = trainer.parser.parse(sample.text)
        if not agrees(sample.score, top, top) and key.restates_reference(parsed):
            pairs = zip(trainer.overrides, parsed.checks, strict=True)
            if not any(overrides.is_overruled(check) for overrides, check in pairs):
                lowered.add(sample)
        elif not agrees(sample.score, 0, top) and key.match(parsed).emptiness:
            raised.add(sample)
    return {m for kind in (lowered, raised) if sum(m.votes for m in kind) == 1 for m in kind}


def _against_rules(trainer: Trainer) -> set[MarkedAnswer]:
    departs = np.any([overrides.lone_departures() for overrides in trainer.overrides], axis=0)
    return {m for m, alone in zip(trainer.marked, departs, strict=False) if alone and m.votes == 1}


def _outvoted(trainer: Trainer, key: KeyMatcher) -> list[MarkedAnswer]:
    """Lone marks for an answer that several others, or the key and one other, mark otherwise."""
    top = trainer.question.max_score
    standing = {
        copy_key(m.text): m.score
        for m in trainer.marked
        if m.support < 1
        if m.votes > 1 or (m.score == top and key.restates_reference(trainer.parser.parse(m.text)))
    }
    scores = ((s, standing.get(copy_key(s.text.text))) for s in trainer.training_set.samples)
    dissent = [s for s, held in scores if held is not None and not agrees(s.human.score, held, top)]
    return [marked for marked in distinct(dissent, 0) if marked.votes == 1]


def _has_rival(sample: MarkedAnswer, trainer: Trainer, key: KeyMatcher) -> bool:
    """A reference or another sample is nearly the same answer, with a very different mark."""
    top, parse = trainer.question.max_score, trainer.parser.parse
    others = [(r, top) for r in key.references] + [(parse(m.text), m.score) for m in trainer.marked]
    far = (other for other, score in others if abs(score - sample.score) >= constants.FAR * top)
    return bool(near_copies(parse(sample.text), far))


def _against_others(
    trainer: Trainer, fits: Sequence[PointFit], key: KeyMatcher
) -> set[MarkedAnswer]:
    """Marks where the other samples foresee a very different one.

    The more rows a mark would settle, the less sure of that they need to be.
    """
    rows: Counter[str] = Counter()
    for text, count in (*trainer.training_set.batch.items(), *trainer.training_set.copies.items()):
        rows[trainer.parser.parse(text.text).copy_key] += count
    opinions = [fit.process.second_opinion(fit.likelihood) for fit in fits]
    totals, chances = add_up(trainer.scales, opinions)
    top, doubted = trainer.question.max_score, set()
    for sample, foreseen in zip(trainer.marked, chances, strict=False):
        parsed = trainer.parser.parse(sample.text)
        as_key = sample.score == top and key.restates_reference(parsed)
        far = foreseen[np.abs(totals - sample.score) >= constants.FAR * top].sum()
        slip = (
            constants.SLIP_RATE
            * far
            / (constants.SLIP_RATE * far + (1 - constants.SLIP_RATE) * (1 - far))
        )
        costly = slip * (1 + rows[parsed.copy_key]) >= constants.WRONG_ROWS
        if sample.votes == 1 and far > 1 / 2 and costly and not as_key:
            doubted.add(sample)
    return doubted
