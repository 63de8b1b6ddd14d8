"""From a capture system's reading to a frame of ours."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mocap_stream.bridges.packets import NO_POINTS, Points, Reading
from mocap_stream.bridges.session import Calibration, System
from mocap_stream.compiling import exact_kernel
from mocap_stream.errors import MessageError
from mocap_stream.frames import MAX_MARKERS, Frame, Markers
from mocap_stream.space import METRES_PER_UNIT, to_stage

_NONE_HIDDEN = np.empty(0, np.bool_)
_LONGEST_STEP = 60.0
"""Seconds between two frames, past which the system's clock has been set anew."""


@dataclass(frozen=True)
class Overrides:
    """What the user says, which counts for more than what the system says."""

    up: str | None = None
    units: str | None = None
    floor: float | None = None
    rate: float | None = None


class Stager:
    """Metres, Z up, each visible marker once, on a clock that never runs backwards."""

    def __init__(self, system: System, overrides: Overrides) -> None:
        self._system, self._overrides = system, overrides
        self._time = self._offset = 0.0
        self._arrival: float | None = None
        self._seconds: float | None = None
        self._floor = float(overrides.floor or 0)
        # Compiled now, so that no frame waits for it.
        _gather(NO_POINTS, _NONE_HIDDEN, _rotation("z"), 1.0, 0.0)

    def restart(self) -> None:
        """After a break, the system's clock may have any value."""
        self._seconds = None

    def stage(self, reading: Reading, said: Calibration, arrival: float) -> Frame:
        if len(reading.points) > MAX_MARKERS:
            raise MessageError(f"a frame of {len(reading.points)} markers is over {MAX_MARKERS}")
        scale, up = self._space(said)
        hidden = _NONE_HIDDEN if reading.hidden is None else reading.hidden
        markers = _gather(reading.points, hidden, _rotation(up), scale, self._floor)
        time = self._advance(reading, said, arrival)
        return Frame(reading.number, time, markers, None, self._system.name)

    def describe(self, said: Calibration) -> str:
        scale, up = self._space(said)
        units = [name for name, size in METRES_PER_UNIT.items() if abs(scale / size - 1) < 1e-6]
        rate = self._overrides.rate or said.rate
        facts = [units[0] if units else f"units of {scale:g} m", f"{up.upper()} up"]
        return ", ".join([f"{rate:g} Hz", *facts] if rate else facts)

    def assumptions(self, said: Calibration) -> list[str]:
        system, overrides = self._system, self._overrides
        silent = f"{system.software} does not report its"
        found = []
        if not (overrides.up or said.up):
            other = "z" if system.up == "y" else "y"
            found.append(
                f"{silent} up axis, so {system.up.upper()} is taken as up. "
                f"If {system.software} is set to {other.upper()} up, add --up {other}"
            )
        if not (overrides.units or said.scale):
            found.append(
                f"{silent} units, so they are taken as {system.units}. --units changes that"
            )
        if not (overrides.rate or said.rate):
            found.append(f"{silent} rate, so frames may be timed by their arrival. --rate sets it")
        return found

    def _space(self, said: Calibration) -> tuple[float, str]:
        units = self._overrides.units
        scale = METRES_PER_UNIT[units] if units else said.scale
        return (
            scale or METRES_PER_UNIT[self._system.units],
            self._overrides.up or said.up or self._system.up,
        )

    def _advance(self, reading: Reading, said: Calibration, arrival: float) -> float:
        """Follows the system's clock, which has no network jitter, for as long as that advances."""
        seconds = reading.seconds
        if self._overrides.rate or seconds is None:
            rate = self._overrides.rate or said.rate
            seconds = reading.number / rate if rate else None
        before = self._seconds
        if seconds is not None and before is not None and 0 < seconds - before < _LONGEST_STEP:
            self._time = seconds + self._offset
        else:
            self._time += 0.0 if self._arrival is None else arrival - self._arrival
            self._offset = self._time - (seconds or 0.0)
        self._seconds, self._arrival = seconds, arrival
        return self._time


@functools.cache
def _rotation(up: str) -> Markers:
    return to_stage(np.eye(3), 1.0, up)


@exact_kernel
def _gather(
    points: Points, hidden: NDArray[np.bool_], rotation: Markers, scale: float, floor: float
) -> Markers:
    """The points on stage, without repeats, hidden ones or (0, 0, 0), which means hidden too."""
    bits = points.view(np.uint32)
    slots = np.full(2 * len(points) + 1, -1)  # a hash table of the rows met so far
    markers = np.empty((len(points), 3), np.float32)
    count = 0
    for row in range(len(points)):
        x, y, z = points[row, 0], points[row, 1], points[row, 2]
        if not math.isfinite(x + y + z) or (x == 0 and y == 0 and z == 0):
            continue
        slot = np.int64(bits[row, 0] * 961 + bits[row, 1] * 31 + bits[row, 2]) % len(slots)
        is_repeat = False
        while slots[slot] >= 0 and not is_repeat:
            met = slots[slot]
            is_repeat = points[met, 0] == x and points[met, 1] == y and points[met, 2] == z
            slot = (slot + 1) % len(slots)
        if is_repeat:
            continue
        slots[slot] = row
        if row < len(hidden) and hidden[row]:
            continue
        for axis in range(3):
            turned = x * rotation[0, axis] + y * rotation[1, axis] + z * rotation[2, axis]
            markers[count, axis] = turned * scale - (floor if axis == 2 else 0.0)
        if math.isfinite(markers[count, 0] + markers[count, 1] + markers[count, 2]):
            count += 1
    return markers[:count]
