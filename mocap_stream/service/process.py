"""The process around the service: its event loop, its signals and its log."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from logging.handlers import QueueHandler, QueueListener
from queue import SimpleQueue

from mocap_stream.signals import on_stop_signal


def run_until_stopped(main: Callable[[asyncio.Event], Coroutine[None, None, None]]) -> None:
    """Run `main`. A signal sets its event; a second signal ends the process at once."""

    async def with_signals() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        with on_stop_signal(lambda: loop.call_soon_threadsafe(stop.set)):
            await main(stop)

    with _logging_aside(), asyncio.Runner(loop_factory=_new_loop) as runner:
        runner.run(with_signals())


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.SelectorEventLoop()  # the default loop there cannot watch a socket
    import uvloop

    return uvloop.new_event_loop()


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
