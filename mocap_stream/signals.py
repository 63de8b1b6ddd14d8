"""Stopping in good order when the user or the system asks."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOP_SIGNALS = [
    each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
]


@contextmanager
def on_stop_signal(stop: Callable[[], object]) -> Iterator[None]:
    """A signal calls `stop`; the same signal again ends the process at once."""

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop()

    numbers = [
        each
        for each in STOP_SIGNALS
        if (each.name, signal.getsignal(each)) != ("SIGHUP", signal.SIG_IGN)  # as under nohup
    ]
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def interrupt() -> None:
    """A `stop` for code that simply blocks: every stop signal then acts as Ctrl-C does."""
    raise KeyboardInterrupt
