"""What stands when a row gets another mark. Pure functions of the row's history.

A row's marks that *count* are those that no one has changed or withdrawn. One stands by itself.
Of several, the mean of the nearest pair stands if they agree; otherwise the row is in dispute.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fewmark.results import Stamp
from fewmark_shared.records import Act, Awaited, Human, HumanMark

_ROUNDING = 1e-6

Unchanged = Literal["repeated", "outdated"]
"""The mark says nothing new: it still counts, or it has since been changed or withdrawn."""


class Step(Struct, frozen=True):
    """One decision of a row's, numbered from 1, and the state that it left the row in."""

    number: int
    act: Act
    marker: str
    given: Human | None
    shown: float | str | None
    """The mark that its author had before them."""
    counting: tuple[int, ...]
    """The numbers of the steps whose marks count."""
    human: Human | None
    """The mark that stands."""
    awaits: Awaited | None


class Rules(Struct, frozen=True):
    threshold: float = 0
    needs_two: bool = False


class Entry(Struct, frozen=True, kw_only=True):
    """One person's mark for a row, or with no `human`, a withdrawal.

    `stamp` is what their sheet showed. Where it does not say, or shows a mark from another exam,
    they are taken to have seen the first `seen` steps. `old_copy` is a result file with no stamp.
    A `live` entry was given just now, on a screen, so it is no old copy of anything.
    """

    human: Human | None
    marker: str = ""
    named_in_sheet: str = ""
    stamp: Stamp | None = None
    seen: int = 0
    old_copy: bool = False
    by_lead: bool = False
    live: bool = False
    states_scope: bool = True


_UNMARKED = Step(0, "withdraw", "", None, None, (), None, None)


def settle(history: Sequence[Step], entry: Entry, rules: Rules) -> Step | Unchanged:
    """The step that an entry adds to a row's history."""
    last, shown = _after(history, len(history)), _shown(history, entry)
    marker = _author(entry, shown)
    if unchanged := _says_nothing_new(history, entry, shown, marker):
        return unchanged
    number, value = last.number + 1, _seen(entry, shown)
    others = tuple(n for n in last.counting if n not in _replaced(history, entry, shown, marker))
    if entry.human is None:
        if others == last.counting and not _is_from_elsewhere(history, entry.stamp):
            return "outdated" if others else "repeated"
        return _step(
            history, Step(number, "withdraw", marker, None, value, others, None, None), rules
        )
    act: Act = "decide" if entry.by_lead else "change" if shown.human else "mark"
    is_overruled = any(history[n - 1].act == "decide" for n in others)
    counting = others if is_overruled else (*others, number)
    given = _signed(entry, marker, shown.human)
    # A change to a mark that has had its second needs no second of its own.
    is_checked = act == "change" and last.human is not None and last.awaits is None
    rules = replace(rules, needs_two=rules.needs_two and not is_checked)
    return _step(history, Step(number, act, marker, given, value, counting, None, None), rules)


def convert(history: Sequence[Step], marks: Sequence[Human | None], rules: Rules) -> list[Step]:
    """The steps that put `marks` in the place of those that count. None withdraws one."""
    last, steps = history[-1], list(history)
    rules = replace(rules, needs_two=last.awaits == "second")
    for old, given in zip(last.counting, marks, strict=True):
        number, earlier = len(steps) + 1, history[old - 1]
        others = tuple(n for n in steps[-1].counting if n != old)
        counting = (*others, number) if given else others
        act: Act = "decide" if earlier.act == "decide" else "convert"
        act = act if given else "withdraw"
        draft = Step(
            number, act, earlier.marker, given, _value(earlier.given), counting, None, None
        )
        steps.append(_step(steps, draft, rules))
    # They take effect together: what stood midway would compare marks on two scales.
    human, awaits = steps[-1].human, steps[-1].awaits
    return [replace(step, human=human, awaits=awaits) for step in steps[len(history) :]]


def counting(history: Sequence[Step]) -> list[Step]:
    """The steps whose marks count."""
    return [history[number - 1] for number in _after(history, len(history)).counting]


def agree(one: Human, other: Human, threshold: float) -> bool:
    return _distance(one, other) <= threshold + _ROUNDING


def is_same_person(one: str, other: str) -> bool:
    """Marks with no name may be anyone's, so they never count as one person's."""
    return bool(one) and one.casefold() == other.casefold()


def _step(history: Sequence[Step], draft: Step, rules: Rules) -> Step:
    """The draft, with what stands given the marks that count."""
    counted = [(*history, draft)[number - 1] for number in draft.counting]
    marks = [step.given for step in counted if step.given]
    if len(marks) < 2:
        needs_second = rules.needs_two and any(step.act != "decide" for step in counted)
        return replace(
            draft, human=next(iter(marks), None), awaits="second" if needs_second else None
        )
    one, other = min(combinations(marks, 2), key=_nearest_then_highest)
    if agree(one, other, rules.threshold):
        return replace(draft, human=_mean(one, other))
    return replace(draft, awaits="third")


def _after(history: Sequence[Step], steps: int) -> Step:
    return history[steps - 1] if 0 < steps <= len(history) else _UNMARKED


def _shown(history: Sequence[Step], entry: Entry) -> Step:
    """The step whose state the entry's author had before them."""
    if (stamp := entry.stamp) is None:
        seen = _after(history, entry.seen)
        name = entry.named_in_sheet or entry.marker
        by_others = name and seen.marker and not is_same_person(name, seen.marker)
        return _UNMARKED if by_others and not entry.old_copy else seen
    stamped = _after(history, stamp.decisions)
    if stamp.value is None:
        return stamped if stamped.human is None else _UNMARKED
    for step in (stamped, *reversed(history)):
        if _equal(_value(step.human), stamp.value):
            return step
    return _after(history, entry.seen)


def _seen(entry: Entry, shown: Step) -> float | str | None:
    return entry.stamp.value if entry.stamp else _value(shown.human)


def _is_from_elsewhere(history: Sequence[Step], stamp: Stamp | None) -> bool:
    """The sheet shows a mark that this row has never had, so it was written for another exam."""
    if stamp is None or stamp.value is None:
        return False
    known = (value for step in history for value in (_value(step.human), step.shown))
    return not any(_equal(value, stamp.value) for value in known)


def _author(entry: Entry, shown: Step) -> str:
    """A name that the sheet came with is the last marker's, and says nothing of who changed it."""
    if not shown.human or entry.named_in_sheet != shown.human.marker or not entry.stamp:
        return entry.named_in_sheet or entry.marker
    is_same_mark = _equal(_value(entry.human), shown.human.value)
    return entry.marker or (entry.named_in_sheet if is_same_mark else "")


def _says_nothing_new(
    history: Sequence[Step], entry: Entry, shown: Step, marker: str
) -> Unchanged | None:
    if (given := entry.human) is None or entry.live:
        return None
    last = _after(history, len(history))
    standing: Unchanged = "repeated" if _equal(_value(last.human), given.value) else "outdated"
    is_as_written = entry.stamp is not None and _equal(entry.stamp.value, given.value)
    if is_as_written and not _equal(_value(shown.human), given.value):
        return None if _is_from_elsewhere(history, entry.stamp) else standing
    is_untouched = _repeats(entry, shown.human) and (
        not entry.named_in_sheet or is_same_person(entry.named_in_sheet, _name(shown))
    )
    if is_untouched and (is_as_written or entry.old_copy or not (entry.by_lead or entry.marker)):
        return standing
    if entry.by_lead:
        return "repeated" if last.act == "decide" and _repeats(entry, last.human) else None
    # Only what happened since the sheet was written can be this same entry, sent before.
    for step in reversed(history[0 if entry.old_copy else shown.number :]):
        is_same_edit = entry.old_copy or not shown.human or _equal(step.shown, _seen(entry, shown))
        is_theirs = not marker or is_same_person(marker, step.marker)
        if is_same_edit and is_theirs and _repeats(entry, step.given):
            return "repeated" if step.number in last.counting else standing
    own = (history[n - 1] for n in last.counting if is_same_person(marker, history[n - 1].marker))
    return "repeated" if any(_repeats(entry, step.given) for step in own) else None


def _replaced(history: Sequence[Step], entry: Entry, shown: Step, marker: str) -> set[int]:
    """The marks that the entry takes the place of: its author's own, and those they were shown."""
    last = _after(history, len(history))
    if entry.by_lead or (shown.human and _equal(_value(last.human), shown.human.value)):
        return set(last.counting)
    own = {step.number for step in history if is_same_person(marker, step.marker)}
    return own | set(shown.counting if shown.human else ())


def _repeats(entry: Entry, stored: Human | None) -> bool:
    """The same mark with less detail says nothing new."""
    given = entry.human
    return (
        given is not None
        and stored is not None
        and _equal(given.value, stored.value)
        and (not given.points or _equal_points(given.points, stored.points))
        and given.comment in ("", stored.comment)
        and (given.this_student_only == stored.this_student_only or not entry.states_scope)
    )


def _signed(entry: Entry, marker: str, shown: Human | None) -> Human | None:
    """With its author's name. A sheet that cannot say otherwise leaves a mark for one student."""
    if not isinstance(given := entry.human, HumanMark):
        return given
    keeps_scope = shown is not None and shown.this_student_only and not entry.states_scope
    return replace(given, marker=marker, this_student_only=given.this_student_only or keeps_scope)


def _nearest_then_highest(pair: tuple[Human, Human]) -> tuple[float, float]:
    """Between two pairs that are as near, the student has the benefit."""
    return round(_distance(*pair), 6), -sum(m.score for m in pair if isinstance(m, HumanMark))


def _distance(one: Human, other: Human) -> float:
    if isinstance(one, HumanMark) and isinstance(other, HumanMark):
        return abs(one.score - other.score)
    return 0 if one.value == other.value else math.inf


def _mean(one: Human, other: Human) -> Human:
    if not isinstance(one, HumanMark) or not isinstance(other, HumanMark):
        return one
    points = tuple(
        None if a is None or b is None else (a + b) / 2
        for a, b in zip(one.points, other.points, strict=False)
    )
    return HumanMark(
        round((one.score + other.score) / 2, 9),
        points or (one.points or other.points if one.score == other.score else ()),
        _joined(", ", (one.marker, other.marker)),
        one.this_student_only or other.this_student_only,
        _joined("\n", (one.comment, other.comment)),
    )


def _joined(separator: str, texts: Iterable[str]) -> str:
    return separator.join(dict.fromkeys(filter(None, texts)))


def _name(step: Step) -> str:
    return step.human.marker if step.human else ""


def _value(human: Human | None) -> float | str | None:
    return human.value if human else None


def _equal(one: float | str | None, other: float | str | None) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return abs(one - other) <= _ROUNDING
    return one == other


def _equal_points(one: Sequence[float | None], other: Sequence[float | None]) -> bool:
    return len(one) == len(other) and all(map(_equal, one, other))
