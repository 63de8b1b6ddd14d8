"""From the feed into a recorder, with a word to the operator about whatever goes missing."""

import logging
import time
from collections.abc import Callable

import zmq
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from mocap_stream.errors import MessageError
from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.message import decode
from mocap_stream.feed.sockets import Subscriber, subscribe
from mocap_stream.recordings.session import Recorder

log = logging.getLogger(__name__)

_WAIT_MS = 100
_REPORT_EVERY = 0.5
_LONGEST_BURST = 0.5


def record_feed(feed: FeedAddress, recorder: Recorder, is_over: Callable[[], bool]) -> None:
    """Until `is_over` says so or the disk fails."""
    listener = _Listener(recorder)
    with (
        zmq.Context() as context,
        subscribe(context, feed) as socket,
        logging_redirect_tqdm(),
        tqdm(unit=" frames", disable=None, leave=False) as progress,
    ):
        log.info(f"Recording {feed.endpoint} to {recorder.path}. Stop with Ctrl-C")
        report_at = 0.0
        while not is_over() and not recorder.failure:
            if socket.poll(_WAIT_MS):
                listener.take_waiting(socket)
            if time.monotonic() > report_at:
                report_at = time.monotonic() + _REPORT_EVERY
                socket.check()
                listener.report_gaps()
                progress.update(recorder.frames - progress.n)
        listener.take_waiting(socket)
        listener.report_gaps()
    if listener.malformed:
        log.warning(f"{listener.malformed:,} malformed messages were left out")


class _Listener:
    def __init__(self, recorder: Recorder) -> None:
        self.malformed = 0
        self._recorder = recorder
        self._reported = 0
        self._gap_before = 0

    def take_waiting(self, socket: Subscriber) -> None:
        recorder, end = self._recorder, time.monotonic() + _LONGEST_BURST
        while time.monotonic() < end:
            try:
                frame = decode(socket.recv(zmq.NOBLOCK), time.perf_counter())
            except zmq.Again:
                return
            except MessageError as error:
                if not self.malformed:
                    log.warning(f"Leaving out a malformed message: {error}")
                self.malformed += 1
                continue
            if recorder.missed == self._reported:
                self._gap_before = frame.number
            recorder.add(frame)

    def report_gaps(self) -> None:
        if missed := self._recorder.missed - self._reported:
            log.warning(f"Gap in frame numbers at frame {self._gap_before}: {missed:,} missing")
            self._reported += missed
