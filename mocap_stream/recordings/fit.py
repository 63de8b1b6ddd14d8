"""Noticing a feed that plainly does not fit a model: its units, up axis, floor or marker set."""

import math
import statistics
from collections.abc import Iterable

from mocap_stream.frames import Clip, Frame, Markers, visible
from mocap_stream.recordings.bodies import AXES, FRAMES, Body, size_of
from mocap_stream.recordings.upright import up_axis

_FEWEST_MARKERS = 4
_FIRST_STRIDE, _LATER_STRIDE = 6, 60
_SCALE_RATIO = 20.0
_COUNT_RATIOS = (0.6, 1.6)
_STEP, _PLANTED = 0.07, 0.03
"""In metres. With the floor 0.1 m off, a third of the poses are already missed."""
_UNITS = {2: "centimetres", 3: "millimetres"}


def _kind_of(frame: Frame) -> str | None:
    return "silhouettes" if frame.mask is not None else "markers" if len(frame.markers) else None


class FitCheck:
    """Looks at a few frames a second, and names each kind of misfit once."""

    def __init__(self, clips: Iterable[Clip], performers: int = 1, name: str = "feed") -> None:
        """`clips` are the model's examples. Without any, there is nothing to compare with."""
        lasts = [clip[-1] for clip in clips if len(clip)]
        self._kind = _kind_of(lasts[0]) if lasts else None
        taught = [frame.markers for frame in lasts]
        taught = [markers for markers in taught if len(markers) >= _FEWEST_MARKERS]
        self._taught = taught[:: len(taught) // FRAMES + 1]
        self._performers, self._name = performers, name
        self._seen: list[Markers] = []
        self._said: set[str] = set()
        self._stride, self._wait, self._source = _FIRST_STRIDE, 0, ""
        if self._taught:
            self._size = size_of(self._taught)
            self._count = statistics.median_high(map(len, self._taught))
            body = Body(self._taught)
            self._is_upright = up_axis(body, "z") in ("z", None)
            self._feet = body.feet(AXES.index("z"))

    def add(self, frame: Frame) -> str | None:
        """One line for the operator, if this frame settles that something is wrong."""
        if self._kind and (kind := _kind_of(frame)) not in (self._kind, None):
            taught, self._kind = self._kind, None
            brings = f"The {self._name} brings {kind}"
            return f"{brings}, but the model was taught with {taught}: teach it anew"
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
        form = "The {}'s {} does not fit the model: {}"
        return ". ".join(form.format(self._name, *misfit) for misfit in misfits.items()) or None

    def _misfits(self, seen: list[Markers]) -> Iterable[tuple[str, str]]:
        """What does not fit, and how."""
        size = size_of(seen)
        if size and self._size and not 1 / _SCALE_RATIO < size / self._size < _SCALE_RATIO:
            units = _UNITS.get(round(math.log10(size / self._size)), "other units")
            spans = f"its markers span {size:.4g} m, the model's {self._size:.2g} m"
            yield "scale", f"{spans}. It may be in {units}: give its source --units"
        elif self._is_upright:
            yield from self._misplacements(Body(seen))
        counts, (fewest, most) = sorted(map(len, seen)), _COUNT_RATIOS
        is_too_many = counts[0] > most * self._count * self._performers
        if is_too_many or counts[-1] < fewest * self._count:
            remedy = "set --performers" if is_too_many else "check that the cameras see them all"
            both = f"{counts[len(counts) // 2]}, where it was taught with {self._count}"
            yield "marker count", f"{both}. Use the same marker set, or {remedy}"

    def _misplacements(self, body: Body) -> Iterable[tuple[str, str]]:
        axis = up_axis(body, "z") or "z"
        feet = body.feet(AXES.index(axis))
        if not body.is_tall[AXES.index(axis)] or body.wander[AXES.index(axis)] > _PLANTED:
            return
        if axis != "z":
            stands = f"the body stands along {axis.upper()}, not Z"
            # Z-up markers that were turned as if Y or X were up point down that axis.
            likely = "z" if axis in ("-x", "-y") else axis
            yield "up axis", f"{stands}. Try --up {likely} on its source"
        elif feet is not None and self._feet is not None and abs(feet - self._feet) > _STEP:
            off = f"the feet are {feet - self._feet:+.2f} m from where they were taught"
            yield "floor", f"{off}, so poses may be missed. Add that to its source's --floor"
