"""What each kind of task does: read from the store, call a method, and say what to write."""

from collections.abc import Callable

from fewmark_shared.queues import Action
from fewmark_worker.stages import apply, fit, judge, screen, suggest
from fewmark_worker.stages.claimed import ClaimedTask, Write

STAGES: dict[Action, Callable[[ClaimedTask], Write]] = {
    "fit": fit.run,
    "apply": apply.run,
    "suggest": suggest.run,
    "screen": screen.run,
    "judge": judge.run,
}
