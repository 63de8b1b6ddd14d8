"""The process around the service: its event loop, its signals and its log."""

import asyncio
import logging
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from logging.handlers import QueueHandler, QueueListener
from queue import SimpleQueue

from numba.core import event

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")

log = logging.getLogger(__name__)


def run_until_stopped(main: Callable[[asyncio.Event], Coroutine[None, None, None]]) -> None:
    """Run `main`. A signal sets its event; a second signal ends the process at once."""

    async def with_signals() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        with on_stop_signal(lambda: loop.call_soon_threadsafe(stop.set)):
            await main(stop)

    with _logging_aside(), asyncio.Runner(loop_factory=_new_loop) as runner:
        runner.run(with_signals())


@contextmanager
def saying_when_compiling() -> Iterator[None]:
    with event.install_listener("numba:run_pass", _CompileNotice()):
        yield


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.SelectorEventLoop()  # the default loop there cannot watch a socket
    import uvloop

    return uvloop.new_event_loop()


@contextmanager
def on_stop_signal(stop: Callable[[], object]) -> Iterator[None]:
    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop()

    numbers = [getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        numbers.remove(signal.SIGHUP)  # under nohup
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _logging_aside() -> Iterator[None]:
    """Log from a thread: a Windows console blocks its writers while text in it is selected."""
    root, queue = logging.getLogger(), SimpleQueue[logging.LogRecord]()
    handlers, root.handlers = root.handlers, [QueueHandler(queue)]
    listener = QueueListener(queue, *handlers)
    listener.start()
    try:
        yield
    finally:
        listener.stop()
        root.handlers = handlers


class _CompileNotice(event.Listener):  # type: ignore[misc]
    _said = False

    def on_start(self, _: object) -> None:
        if not self._said:
            log.info("Compiling for this computer. That takes a moment, the first time only.")
        self._said = True

    def on_end(self, _: object) -> None:
        pass
