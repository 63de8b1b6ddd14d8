"""Cutting examples out of frames, seen just as the live service would see them."""

from collections import deque
from collections.abc import Iterable, Iterator

from mocap_stream.clock import FrameClock
from mocap_stream.errors import ModelError
from mocap_stream.frames import Clip, Frame
from mocap_stream.models.model import Example
from mocap_stream.models.poses import NONE, label_key
from mocap_stream.performers.tracker import Tracker
from mocap_stream.recordings.labels import Span
from mocap_stream.settings import Settings
from mocap_stream.teaching.holds import find_holds

_APPROACH_SECONDS = 4.0
_APPROACH_PERIOD = 1 / 60
_ROUNDING = 1e-6


def labelled_examples(
    frames: Iterable[Frame],
    spans: Iterable[Span],
    settings: Settings | None = None,
    origin: str = "",
) -> list[Example]:
    """An example for each span, whose times count from the first frame."""
    settings = settings or Settings()
    cutters = [_Cutter(origin) for _ in range(settings.performers)]
    for span in sorted(spans, key=lambda span: span.start):
        cutters[_checked(span.performer, settings, origin) - 1].waiting.append(span)
    for bodies in _bodies(frames, settings):
        for cutter, frame in zip(cutters, bodies, strict=True):
            cutter.add(frame)
        if not any(cutter.waiting for cutter in cutters):
            break
    return [example for cutter in cutters for example in cutter.finish()]


def demonstration(
    frames: Iterable[Frame],
    label: str,
    settings: Settings | None = None,
    origin: str = "",
    performer: int = 1,
) -> list[Example]:
    """The holds in a whole trial of one pose, however the performer went into it and left it."""
    settings = settings or Settings()
    row = _checked(performer, settings, origin) - 1
    return demonstrated([bodies[row] for bodies in _bodies(frames, settings)], label, origin)


def demonstrated(body: list[Frame], label: str, origin: str = "") -> list[Example]:
    """As `demonstration`, for frames that hold one performer alone."""
    seen = [frame for frame in body if not frame.is_empty]
    if len(seen) < 2:
        raise ModelError(f"nobody is seen in {origin or 'the demonstration'}: check the capture")
    whole = [(seen[0].time, seen[-1].time)]
    holds = whole if _is_none(label) else find_holds(seen)
    cutter = _Cutter(origin)
    cutter.waiting.extend(Span(start, end, label) for start, end in holds)
    for frame in seen:
        cutter.add(frame)
    return cutter.finish()


def _checked(performer: int | None, settings: Settings, origin: str) -> int:
    if performer is not None and not 1 <= performer <= settings.performers:
        raise ModelError(
            f"there is no performer {performer} in {origin or 'the frames'}: "
            f"give --performers {max(performer, 1)} or more"
        )
    return performer or 1


def _is_none(label: str) -> bool:
    return label_key(label) == NONE.label


def _bodies(frames: Iterable[Frame], settings: Settings) -> Iterator[list[Frame]]:
    """Each frame split by performer, timed from the first frame."""
    tracker, clock, start = Tracker(settings), FrameClock(), 0.0
    for number, frame in enumerate(frames):
        start = start if number else frame.time
        bodies = [body.frame for body in tracker.split(frame, clock.advance(frame.time))]
        yield [Frame(number, frame.time - start, each.markers, each.mask) for each in bodies]


class _Cutter:
    """Collects one performer's spans in a single pass, each with the frames that lead into it."""

    def __init__(self, origin: str) -> None:
        self.waiting: deque[Span] = deque()
        self._origin = origin
        self._examples: list[Example] = []
        self._approach: deque[Frame] = deque(maxlen=round(_APPROACH_SECONDS / _APPROACH_PERIOD))
        self._hold: list[Frame] = []

    def add(self, frame: Frame) -> None:
        while self.waiting and frame.time >= self.waiting[0].end - _ROUNDING:
            self._close()
        if not self.waiting or frame.is_empty:
            return
        span = self.waiting[0]
        if frame.time >= span.start - _ROUNDING:
            self._hold.append(frame)
            if not _is_none(span.label):
                return
        if not self._approach or frame.time - self._approach[-1].time >= _APPROACH_PERIOD * 0.99:
            self._approach.append(frame)

    def finish(self) -> list[Example]:
        while self.waiting:
            self._close()
        return self._examples

    def _close(self) -> None:
        span, hold = self.waiting.popleft(), self._hold
        origin = f"{self._origin} at {span.start:.2f} s".strip()
        is_none = _is_none(span.label)
        if hold:
            clip = Clip.from_frames(hold if is_none else [*self._approach, *hold])
            self._examples.append(Example(span.label, clip, hold[0].time, span.end, origin))
        elif not is_none:
            raise ModelError(f"nobody is seen in {span.label!r}, {origin}: check the span's times")
        self._hold = []
        if not is_none:  # the way into the next pose may well begin in a rest
            self._approach.clear()
