"""The loop that every bridge runs: connect, pass frames on, and start again when they stop."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing

from mocap_stream.bridges.links import UdpLink
from mocap_stream.bridges.progress import Progress
from mocap_stream.bridges.session import Session
from mocap_stream.bridges.staging import Overrides, Stager
from mocap_stream.bridges.target import Target
from mocap_stream.errors import ConfigError, MessageError, NetworkError
from mocap_stream.frames import Frame

log = logging.getLogger(__name__)

# The longest pause leaves time to be back within two seconds of the capture system.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 0.5


class Relay:
    def __init__(
        self,
        connect: type[Session],
        target: Target,
        overrides: Overrides,
        *,
        send: Callable[[Frame], object],
        show: Callable[[str], object],
    ) -> None:
        self._connect, self._target, self._send = connect, target, send
        self._stager = Stager(connect.system, overrides)
        self._progress = Progress(connect.system, show)
        self._peer = f"{connect.system.software} at {target}"
        self._stopped = threading.Event()
        self._frames = 0

    def run(self) -> None:
        """Until `stop`. What no retry can mend raises ConfigError, unless frames have flowed."""
        pause = _FIRST_PAUSE
        while not self._stopped.is_set():
            frames_before = self._frames
            trouble = self._attempt()
            if self._stopped.is_set():
                break
            self._progress.interrupted(trouble)
            if self._frames > frames_before:
                pause = _FIRST_PAUSE
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def stop(self) -> None:
        self._stopped.set()

    def _attempt(self) -> str:
        """Runs one connection to its end, and says why it ended."""
        system = self._connect.system
        try:
            session = self._connect(self._target)
            with closing(session.link):
                session.begin()
                self._forward(session)
        except ConfigError as error:
            if not self._frames:
                raise
            return str(error)
        except (OSError, NetworkError, MessageError) as error:
            why = getattr(error, "strerror", None) or error
            return f"No connection to {self._peer}: {why}. {system.if_no_answer}"
        trouble = f"No frames from {self._peer}. {system.if_no_frames}"
        if isinstance(session.link, UdpLink) and session.link.stranger:
            trouble += (
                f". Data does come from {session.link.stranger}, which may be the HOST to give"
            )
        return trouble

    def _forward(self, session: Session) -> None:
        """Returns when the frames have stopped."""
        self._stager.restart()
        announced = None
        last_frame_at = time.monotonic()
        while not self._stopped.is_set():
            packet = session.link.receive(session.tend())
            now = time.monotonic()
            frame = None if packet is None else self._frame_in(packet, session, now)
            if frame is None:
                if now - last_frame_at > session.patience:
                    return
                continue
            self._send(frame)
            self._frames, last_frame_at = self._frames + 1, now
            if announced != (session.calibration, session.remark):
                announced = session.calibration, session.remark
                self._announce(session)
            self._progress.sent(frame)

    def _frame_in(self, packet: bytes, session: Session, arrival: float) -> Frame | None:
        try:
            reading = session.read(packet)
            if reading is not None:
                return self._stager.stage(reading, session.calibration, arrival)
        except MessageError as error:
            self._progress.skipped(str(error))
        return None

    def _announce(self, session: Session) -> None:
        log.info("Receiving from %s: %s", self._peer, self._stager.describe(session.calibration))
        for news in filter(None, [*self._stager.assumptions(session.calibration), session.remark]):
            self._progress.tell(news)
