"""The working behind a result: where it comes from, and what it gives without its slips."""

from functools import lru_cache
from itertools import permutations

from fewmark_worker.arithmetic.amounts.expressions import (
    Amount,
    Expression,
    LimitError,
    Operation,
    compute,
    operands,
    operations,
    rounded,
)
from fewmark_worker.arithmetic.amounts.units import Number, divide, magnitude
from fewmark_worker.arithmetic.read.statements import ParsedText, Statement
from fewmark_worker.arithmetic.read.steps import stated
from fewmark_worker.arithmetic.reference.targets import Target

# Numbers that working may use though no question gives them: halves, months, minutes, percent.
_EVERYDAY = frozenset({1, 2, 4, 7, 10, 12, 24, 30, 52, 60, 100, 360, 365, 1000, 3600, 10000})
_MOST_PAIRED = 16


def sources(reading: ParsedText, result: Statement) -> list[Statement]:
    """The worked statements that lead to the result, the last first."""
    wanted, found = {magnitude(result.amount.face)}, []
    for statement in reversed(reading.statements):
        if statement.steps and magnitude(statement.amount.face) in wanted:
            found.append(statement)
            wanted.update(
                magnitude(a.face) for step in statement.steps for a in operands(step.left)
            )
    return found


def computed(reading: ParsedText) -> set[Number]:
    """The size of every result and of every part of a true step."""
    sizes = {magnitude(s.amount.face) for s in reading.statements}
    for step in reading.steps:
        if step.true:
            sizes.add(magnitude(step.right.face))
            sizes.update([magnitude(part.face) for part in operations(step.left)])
    return sizes


def is_related(working: list[Statement], target: Target) -> bool:
    """Whether the working starts from the numbers of the question or of the reference."""
    if not target.known:
        return True
    last = working[0].steps[-1].left
    rescaled = target.amount.notation.measure.scale > 1 and last.face == target.amount.full
    if rescaled and {amount.face for amount in operands(last)} == target.at_face:
        return False  # 600÷1% = 6万元 is true only by a slip of scale.
    familiar = _familiar(target)
    results = {magnitude(s.amount.face) for s in working[1:]} - {magnitude(working[0].amount.face)}
    roots: list[tuple[Amount, bool]] = []
    for statement in working:
        for index, step in enumerate(statement.steps):
            if step is not working[0].steps[-1] and magnitude(step.left.face) in target.known:
                results.add(magnitude(step.right.face))
                continue
            # A later term mostly restates the one before it, unless the chain runs on.
            if isinstance(step.left, Operation) and not (
                index and statement.steps[index - 1].right is step.left
            ):
                carried = {magnitude(statement.steps[index - 1].right.face)} if index else set()
                _collect(step.left, familiar, results | carried, roots)
    direct = sum(
        magnitude(a.face) in familiar or a.full in familiar or _is_near(a, familiar)
        for a, _ in roots
    )
    if direct == len(roots) or not direct:
        return direct == len(roots)
    if not target.worked:
        return True
    return all(
        magnitude(amount.face) in familiar
        or amount.full in familiar
        or (magnitude(amount.face) in _EVERYDAY and (factor or amount.face == 1))
        or magnitude(amount.face) in _paired(target)
        or _is_near(amount, familiar)
        for amount, factor in roots
    )


def without_slips(
    reading: ParsedText, result: Statement, carried: dict[Number, Number]
) -> set[Number]:
    """What the result might have been, had each step been computed rightly.

    `carried` maps wrong results for earlier points to the right ones.
    """
    mended, outcomes = dict(carried), set[Number]()
    for statement in reading.statements:
        if statement.start > result.start:
            break
        try:
            outcomes = {_recompute(step.left, mended) for step in statement.steps[:1]}
            for step in statement.steps:
                value = _recompute(step.left, mended)
                if value != step.left.face or not step.true:
                    mended[step.right.face] = value
        except (LimitError, ZeroDivisionError):
            return set()
    return outcomes | {mended.get(result.amount.face, result.amount.face)}


def gives(value: Number, target: Target) -> bool:
    """Whether working with this value arrives at the target, in its scale or written out."""
    notation, wanted = target.amount.notation, magnitude(target.amount.face)
    scaled = (
        divide(magnitude(value), by) for by in {1, notation.measure.scale, notation.measure.rate}
    )
    return any(
        size == wanted or (target.rounded and rounded(size, notation.place) == wanted)
        for size in scaled
    )


def _collect(
    term: Operation,
    familiar: frozenset[Number],
    results: set[Number],
    roots: list[tuple[Amount, bool]],
) -> None:
    """The numbers that the term starts from, and whether each multiplies or divides."""
    parts = (term.right,) if term.operator in ("neg", "√") else (term.left, term.right)
    for part in parts[:1] if term.operator == "unit" else parts:
        size = magnitude(part.face)
        if isinstance(part, Operation) and size not in familiar:
            _collect(part, familiar, results, roots)
        elif size not in results or size in familiar:
            amount = part if isinstance(part, Amount) else stated(part)
            roots.append((amount, term.operator not in "+-"))


def _is_near(amount: Amount, familiar: frozenset[Number]) -> bool:
    """0.8264 stands for 1/1.21."""
    place, size = amount.notation.place, magnitude(amount.face)
    if not 0 < place < 1 or size < 10 * place:
        return False
    return any(magnitude(size - value) < place for value in familiar)


@lru_cache(maxsize=256)
def _familiar(target: Target) -> frozenset[Number]:
    """The known numbers in their usual disguises: 1% as 100, 5 as 20%, 600万 as 6,000,000."""
    scale = target.amount.notation.measure.scale
    found = set(target.known)
    for size in target.known - {0}:
        found.update((divide(1, size), size * scale, divide(size, scale)))
        if size < 1:
            found.update((1 + size, 1 - size, 100 * size, 100 + 100 * size, 100 - 100 * size))
    disguises = found - target.known - {1, magnitude(target.amount.face)}
    return target.known | disguises


@lru_cache(maxsize=256)
def _paired(target: Target) -> frozenset[Number]:
    """What one step done in the head makes of two known numbers."""
    pairs = list(permutations(sorted(target.known - {0})[-_MOST_PAIRED:], 2))
    return frozenset(v for a, b in pairs for v in (a + b, magnitude(a - b), a * b, divide(a, b)))


def _recompute(term: Expression, mended: dict[Number, Number]) -> Number:
    if isinstance(term, Amount):
        return mended.get(term.face, term.face)
    return compute(term.operator, _recompute(term.left, mended), _recompute(term.right, mended))
