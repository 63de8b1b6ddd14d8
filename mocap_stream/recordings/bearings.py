"""Units, up axis and floor: as given, else as the file states, else as the body makes plain."""

from dataclasses import dataclass, field

import numpy as np

from mocap_stream.frames import Markers
from mocap_stream.recordings.bodies import AXES, FRAMES, Body, size_of
from mocap_stream.recordings.tracks import Packed, Tracks
from mocap_stream.recordings.upright import up_axis
from mocap_stream.space import METRES_PER_UNIT

_SCALES = {**METRES_PER_UNIT, "dm": 0.1, "in": 0.0254, "ft": 0.3048}
_SPELLINGS = {
    spelling: unit
    for unit, stem in {"mm": "millimet", "cm": "centimet", "dm": "decimet", "m": "met"}.items()
    for spelling in (unit, *(stem + end for end in ("er", "ers", "re", "res")))
} | {"in": "in", "inch": "in", "inches": "in", "ft": "ft", "feet": "ft"}
_SIZES = {"m": (0.25, 8.0), "cm": (50.0, 390.0), "mm": (400.0, 15_000.0)}
_CONCEIVABLE = (0.008, 100.0)
_ADULT_SPAN = 2.3
_SPANS = (1.4, 3.0)
_SOLE = 0.03
"""How far above the floor the lowest marker on a foot usually is."""


@dataclass
class Bearings:
    """None stands for what cannot be told."""

    units: str | None = None
    scale: float | None = None
    """Metres per unit. A skeleton can have a scale without having units."""
    up: str | None = None
    floor: float = 0.0
    taken: list[str] = field(default_factory=list)
    """What was neither given nor stated, in words."""


def find_bearings(
    tracks: Tracks, up: str | None, units: str | None, floor: float | None
) -> Bearings:
    stated = _SPELLINGS.get((tracks.units or "").lower())
    found = Bearings(units or stated, None, up or tracks.up, floor or 0.0)
    if (
        found.units
        and found.up
        and (tracks.floor is not None or (units and up and floor is not None))
    ):
        found.scale = _SCALES[found.units]
        return found
    frames = _sample(tracks.packed)
    if units:
        found.scale = _SCALES[units]
    else:
        _find_units(found, frames, tracks.span)
    if found.scale:
        body = Body(frames, found.scale)
        if not up:
            _find_up(found, body, tracks.usual_up)
        if found.up and floor is None:
            _find_floor(found, body)
    return found


def _sample(packed: Packed) -> list[Markers]:
    """Frames from all over the take, among those that show most of the markers."""
    counts = np.diff(packed.offsets)
    usual = np.sort(counts[counts > 0])
    full = np.flatnonzero(counts >= 0.7 * usual[len(usual) * 9 // 10])
    chosen = full[np.linspace(0, len(full) - 1, min(FRAMES, len(full))).astype(int)]
    return [packed.points[packed.offsets[row] : packed.offsets[row + 1]] for row in chosen]


def _find_units(found: Bearings, frames: list[Markers], span: float | None) -> None:
    if span:
        fitting = (u for u, scale in METRES_PER_UNIT.items() if _within(span * scale, _SPANS))
        found.units = next(fitting, None)
        found.scale = METRES_PER_UNIT[found.units] if found.units else _ADULT_SPAN / span
        unit = found.units or f"a unit of {found.scale * 100:.3g} cm"
        found.taken.append(f"{unit}, from the skeleton's size")
        return
    size, stated = size_of(frames), found.units
    # Libraries write `mm` by default, whatever they are given.
    if not stated or not _within(size * _SCALES[stated], _CONCEIVABLE):
        plain = next((unit for unit, sizes in _SIZES.items() if _within(size, sizes)), None)
        # A hand in millimetres has the size of a body in centimetres, but not its place.
        if plain == "cm" and not _is_person(Body(frames, _SCALES[plain])):
            plain = None
        if plain and len(frames[0]) >= 4:
            found.units = plain
            despite = f", although it says {stated}" if stated else ""
            found.taken.append(f"{plain}, from the body's size{despite}")
    found.scale = _SCALES[found.units] if found.units else None


def _is_person(body: Body) -> bool:
    is_near = max(body.lowest) < 5
    return is_near and (bool(body.is_tall.any()) or up_axis(body) is not None)


def _find_up(found: Bearings, body: Body, usual: str | None) -> None:
    stated = found.up
    if stated and body.allows[AXES.index(stated)]:
        return
    axis = up_axis(body, usual)
    if axis is None or axis == stated:
        return
    # Only someone who stands on the floor overrules the format, whose axes an export can change.
    if not stated or (body.is_tall & body.touches)[AXES.index(axis)]:
        found.up = axis
        despite = f", although such files have {stated.upper()} up" if stated else ""
        found.taken.append(f"{axis.upper()} up, from how the body is placed{despite}")


def _find_floor(found: Bearings, body: Body) -> None:
    axis = AXES.index(found.up or "z")
    lowest = float(body.lowest[axis])
    # Markers that end at the knees are above the floor too, so only a whole body brings it up.
    is_off = lowest < -0.1 or (lowest > 0.2 and body.length[axis] > 1.45)
    if is_off and body.is_tall[axis] and body.wander[axis] < 0.2:
        found.floor = round(lowest - _SOLE, 2)
        found.taken.append(f"the floor at {found.floor:g} m, from the feet")


def _within(value: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= value <= limits[1]
