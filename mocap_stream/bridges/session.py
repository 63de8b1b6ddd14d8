"""What the relay needs from each capture system."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

from mocap_stream.bridges.links import TcpLink, UdpLink
from mocap_stream.bridges.packets import Reading, pack_datagram, positive_float, unpack_datagram
from mocap_stream.bridges.target import Target
from mocap_stream.errors import MessageError, NetworkError


@dataclass(frozen=True)
class System:
    name: str
    software: str
    port: int
    units: str
    up: str
    """With `units`, what is taken where the system does not say."""
    if_no_answer: str
    if_no_frames: str
    if_no_markers: str


@dataclass(frozen=True)
class Calibration:
    """What a system has said of its data. None is what it has not said."""

    rate: float | None = None
    scale: float | None = None
    """Metres per unit."""
    up: str | None = None


class Session(ABC):
    """One connection. It asks and listens, and never changes anything in the capture system."""

    system: ClassVar[System]
    patience: ClassVar[float] = 3.0
    """Seconds without a frame after which the connection counts as dead."""

    link: TcpLink | UdpLink
    calibration = Calibration()
    remark = ""
    """Something about this connection that the user should be told."""

    @abstractmethod
    def __init__(self, target: Target) -> None:
        """Opens the link."""

    @abstractmethod
    def begin(self) -> None:
        """Greets the system and asks for frames."""

    @abstractmethod
    def read(self, packet: bytes) -> Reading | None:
        """The frame in a packet, if it holds one."""

    def tend(self) -> float:
        """Sends whatever is due, and returns the seconds until it should be called again."""
        return 0.25

    def packets_within(self, seconds: float) -> Iterator[bytes]:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if (packet := self.link.receive(left)) is not None:
                yield packet


@dataclass(frozen=True)
class Questions:
    """The kinds of datagram in which a system is asked and replies, and how to ask its rate."""

    request: int
    answer: int
    refusal: int
    rate: bytes


class UdpSession(Session):
    questions: ClassVar[Questions]
    # A host that restarts says nothing, so silence has to be noticed sooner than over TCP.
    patience = 1.0
    link: UdpLink

    _ANSWER_SECONDS = 0.4

    def __init__(self, target: Target) -> None:
        self.target = target
        self.link = UdpLink(target)
        self._ignores_questions = False
        self._last_beat = time.monotonic()

    def greet(self, greeting: bytes, answer: int) -> bytes:
        if reply := self._exchange(greeting, answer):
            return reply[1]
        raise NetworkError("it does not answer")

    def ask(self, question: bytes) -> bytes | None:
        """Answers do not name their question, so a late one must never meet the next question."""
        if self._ignores_questions:
            return None
        request = self._request(question)
        answer, refusal = self.questions.answer, self.questions.refusal
        if reply := self._exchange(request, answer, refusal):
            return reply[1] if reply[0] == answer else None
        if self._exchange(request, answer, refusal):
            raise NetworkError("it answers late, or datagrams get lost")
        self._ignores_questions = True
        return None

    def keep_alive(self) -> None:
        """Called once a second."""

    def tend(self) -> float:
        if time.monotonic() - self._last_beat >= 1.0:
            self._last_beat = time.monotonic()
            self.keep_alive()
            if self._follows_rate():
                self.link.send(self._request(self.questions.rate))
        return super().tend()

    def note_answer(self, kind: int, payload: bytes) -> None:
        """The rate can change without a break in the stream, so `tend` keeps asking for it."""
        if kind == self.questions.answer and self._follows_rate():
            rate = positive_float(payload) or self.calibration.rate
            self.calibration = replace(self.calibration, rate=rate)

    def _follows_rate(self) -> bool:
        return self.calibration.rate is not None and not self._ignores_questions

    def _request(self, question: bytes) -> bytes:
        return pack_datagram(self.questions.request, question + b"\0")

    def _exchange(self, request: bytes, *wanted: int) -> tuple[int, bytes] | None:
        self.link.send(request)
        for packet in self.packets_within(self._ANSWER_SECONDS):
            with suppress(MessageError):
                if (reply := unpack_datagram(packet))[0] in wanted:
                    return reply
        return None
