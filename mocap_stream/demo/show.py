"""Replay, service and monitor in one process, joined by the same sockets as in a real show."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from mocap_stream.config import Config
from mocap_stream.demo.dancer import Take, lesson, performance
from mocap_stream.demo.files import MODEL, PERFORMANCE, model_of, save_take
from mocap_stream.errors import MessageError
from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.replay import in_sequence, play
from mocap_stream.feed.sockets import Publisher
from mocap_stream.models.file import save_model
from mocap_stream.osc.message import as_line, decode
from mocap_stream.osc.ports import Port, listen
from mocap_stream.osc.settings import Destination
from mocap_stream.service.extras import Extras
from mocap_stream.service.process import run_until_stopped
from mocap_stream.service.running import running
from mocap_stream.studio.place import Place

_ANY_PORT = Port("127.0.0.1", 0)
_QUIET_SECONDS = 0.1

log = logging.getLogger(__name__)


def run_show(seconds: float, outputs: Sequence[Port], show: Callable[[str], None]) -> None:
    """Teach, then play for this long or until a signal. `show` is given each cue as a line."""
    log.info("Teaching a dozen poses from one take of a synthetic dancer.")
    model, take = model_of(lesson()), performance()
    with (
        TemporaryDirectory(prefix="mocap-stream-demo-") as temporary,
        Publisher(FeedAddress("tcp://127.0.0.1:*")) as publisher,
        listen(_ANY_PORT, "--osc") as monitor,
    ):
        folder = Path(temporary)
        save_model(model, folder / MODEL)
        save_take(take, folder / PERFORMANCE)  # something to open in the studio
        printed = Destination(to=_place_of(monitor), send=["cues", "replies"])
        with listen(_ANY_PORT, "--control") as probe:
            control = _place_of(probe)
        others = [Destination(to=str(port)) for port in dict.fromkeys(outputs)]
        config = Config(osc=[*others, printed], control=control)
        extras = Extras(teach=folder / MODEL, studio=Place(folder=folder))

        async def perform(stop: asyncio.Event) -> None:
            has_ended = threading.Event()
            printing = asyncio.create_task(asyncio.to_thread(_print, monitor, show, has_ended))
            printing.add_done_callback(lambda _: stop.set())  # as when a pipe's reader leaves
            try:
                async with running(model, config, FeedAddress(publisher.endpoint), extras):
                    log.info("Playing another synthetic take. Stop with Ctrl-C.")
                    await asyncio.to_thread(_dance, take, publisher, seconds, stop)
            finally:
                has_ended.set()
                await printing

        run_until_stopped(perform)


def _dance(take: Take, publisher: Publisher, seconds: float, stop: asyncio.Event) -> None:
    frames = in_sequence([take], loop=True)
    play(takewhile(lambda frame: frame.time < seconds and not stop.is_set(), frames), publisher)


def _print(monitor: socket.socket, show: Callable[[str], None], has_ended: threading.Event) -> None:
    monitor.settimeout(_QUIET_SECONDS)
    is_last = False
    while not is_last:
        is_last = has_ended.is_set()
        with suppress(TimeoutError, MessageError):
            while True:
                for message in decode(monitor.recv(2**16)):
                    show(as_line(message))


def _place_of(bound: socket.socket) -> str:
    return str(Port(*bound.getsockname()))
