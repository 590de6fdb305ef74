"""Let an interrupted command cancel its job and clear up, however often Ctrl-C is pressed."""

import signal
import time
from types import FrameType

_SECONDS_TO_CLEAR_UP = 15
"""After that, a user who is still pressing it is stuck behind something, and is let out."""


def interrupt_once() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _first)


def _first(_number: int, _frame: FrameType | None) -> None:
    deadline = time.monotonic() + _SECONDS_TO_CLEAR_UP

    def again(number: int, _frame: FrameType | None) -> None:
        if time.monotonic() > deadline:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    signal.signal(signal.SIGINT, again)
    raise KeyboardInterrupt
