"""From a capture system's reading to a frame of ours."""

from dataclasses import dataclass

import numpy as np

from mocap_stream.bridges.packets import Points, Reading
from mocap_stream.bridges.session import Calibration, System
from mocap_stream.errors import MessageError
from mocap_stream.frames import MAX_MARKERS, Frame, visible
from mocap_stream.space import METRES_PER_UNIT, to_stage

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

    def restart(self) -> None:
        """After a break, the system's clock may have any value."""
        self._seconds = None

    def stage(self, reading: Reading, said: Calibration, arrival: float) -> Frame:
        scale, up = self._space(said)
        markers = to_stage(_distinct(reading.points), scale, up, self._overrides.floor or 0.0)
        if not np.isfinite(markers).all():
            markers = visible(markers)
        if len(markers) > MAX_MARKERS:
            raise MessageError(f"a frame of {len(markers)} markers is over {MAX_MARKERS}")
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


def _distinct(points: Points) -> Points:
    """Without exact repeats, and without (0, 0, 0), where some systems put a hidden marker."""
    row_bytes = 3 * points.itemsize
    rows = dict.fromkeys(np.frombuffer(points.tobytes(), f"V{row_bytes}").tolist())
    rows.pop(bytes(row_bytes), None)
    if len(rows) == len(points):
        return points
    return np.frombuffer(b"".join(rows), points.dtype).reshape(-1, 3)
