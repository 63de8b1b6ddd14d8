"""Noticing a feed that plainly does not fit a model: its units, up axis, floor or marker set."""

import math
import statistics
from collections.abc import Iterable

from mocap_stream.frames import Clip, Frame, Markers, visible
from mocap_stream.recordings.bodies import AXES, FRAMES, Body, size_of
from mocap_stream.recordings.upright import standing_level, up_axis

_FEWEST_MARKERS = 4
_FIRST_STRIDE, _LATER_STRIDE = 6, 60
_SCALE_RATIO = 20.0
_COUNT_RATIOS = (0.6, 1.6)
_STEP = 0.25
_UNITS = {2: "centimetres", 3: "millimetres"}


def _kind_of(frame: Frame) -> str | None:
    return "silhouettes" if frame.mask is not None else "markers" if len(frame.markers) else None


class FitCheck:
    """Looks at a few frames a second, and names each kind of misfit once."""

    def __init__(self, clips: Iterable[Clip], performers: int = 1) -> None:
        """`clips` are the model's examples. Without any, there is nothing to compare with."""
        lasts = [clip[-1] for clip in clips if len(clip)]
        self._kind = _kind_of(lasts[0]) if lasts else None
        taught = [frame.markers for frame in lasts]
        taught = [markers for markers in taught if len(markers) >= _FEWEST_MARKERS]
        self._taught = taught[:: len(taught) // FRAMES + 1]
        self._performers = performers
        self._seen: list[Markers] = []
        self._said: set[str] = set()
        self._stride, self._wait, self._source = _FIRST_STRIDE, 0, ""
        if self._taught:
            self._size = size_of(self._taught)
            self._count = statistics.median_high(map(len, self._taught))
            body = Body(self._taught)
            self._is_upright = up_axis(body, "z") in ("z", None)
            self._feet = standing_level(body, AXES.index("z"))

    def add(self, frame: Frame) -> str | None:
        """One line for the operator, if this frame settles that something is wrong."""
        if self._kind and (kind := _kind_of(frame)) not in (self._kind, None):
            taught, self._kind = self._kind, None
            return f"The feed brings {kind}, but the model was taught with {taught}: teach it anew"
        if frame.source != self._source:
            self._stride, self._wait, self._source, self._seen = _FIRST_STRIDE, 0, frame.source, []
        self._wait -= 1
        if self._wait > 0 or not self._taught:
            return None
        self._wait = self._stride
        if len(markers := visible(frame.markers)) >= _FEWEST_MARKERS:
            self._seen.append(markers)
        if len(self._seen) < FRAMES:
            return None
        seen, self._seen, self._stride = self._seen, [], _LATER_STRIDE
        misfits = {kind: text for kind, text in self._misfits(seen) if kind not in self._said}
        self._said.update(misfits)
        return ". ".join(misfits.values()) or None

    def _misfits(self, seen: list[Markers]) -> Iterable[tuple[str, str]]:
        size = size_of(seen)
        if size and self._size and not 1 / _SCALE_RATIO < size / self._size < _SCALE_RATIO:
            units = _UNITS.get(round(math.log10(size / self._size)), "other units")
            yield (
                "scale",
                (
                    f"The feed's scale does not fit the model: its markers span {size:.4g} m, the "
                    f"model's {self._size:.2g} m. It may be in {units}: give its source --units"
                ),
            )
        elif self._is_upright:
            yield from self._misplacements(Body(seen))
        counts, (fewest, most) = sorted(map(len, seen)), _COUNT_RATIOS
        is_too_many = counts[0] > most * self._count * self._performers
        if is_too_many or counts[-1] < fewest * self._count:
            remedy = "set --performers" if is_too_many else "check that the cameras see them all"
            yield (
                "count",
                (
                    f"The feed's marker count does not fit the model: {counts[len(counts) // 2]}, "
                    f"where it was taught with {self._count}. Use the same marker set, or {remedy}"
                ),
            )

    def _misplacements(self, body: Body) -> Iterable[tuple[str, str]]:
        axis, feet = up_axis(body, "z"), standing_level(body, AXES.index("z"))
        if axis not in ("z", None) and body.is_tall[AXES.index(axis)]:
            stands = f"the body stands along {axis.upper()}, not Z. Give its source --up {axis}"
            yield "up", f"The feed's up axis does not fit the model: {stands}"
        elif feet is not None and self._feet is not None and abs(feet - self._feet) > _STEP:
            off = f"the feet are {feet - self._feet:+.2f} m from where they were taught"
            yield "floor", f"The feed's floor does not fit the model: {off}. Check --floor"
