"""Units and up axis: as given, else as the file states, else as the body makes plain."""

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
_WHOLE_BODY_MM = 1000
_CONCEIVABLE = (0.008, 100.0)
_ADULT_SPAN = 2.3
_SPANS = (1.4, 3.0)
_FEET_ON_FLOOR = (-0.1, 0.2)
_SOLE = 0.03
"""How far above the floor the lowest marker on a foot usually is."""


@dataclass
class Bearings:
    """None stands for what cannot be told."""

    units: str | None = None
    scale: float | None = None
    """Metres per unit. A skeleton can have a scale without having units."""
    up: str | None = None
    odd_size: float | None = None
    """In metres, if the axis is unknown and the markers have no body's size in these units."""
    likely_floor: float | None = None
    """Under the feet, if that is far from 0. It is only advice: a live feed would not be moved."""
    taken: list[str] = field(default_factory=list)
    """What was neither given nor stated, in words."""


def find_bearings(
    tracks: Tracks, up: str | None, units: str | None, floor: float | None
) -> Bearings:
    stated = _SPELLINGS.get((tracks.units or "").lower())
    found = Bearings(units or stated, None, up or tracks.up)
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
            _find_up(found, body, tracks)
        if not found.up and not _within(size := size_of(frames) * found.scale, _SIZES["m"]):
            found.odd_size = size
        feet = body.feet(AXES.index(found.up)) if found.up and floor is None else None
        if feet is not None and not _within(feet, _FEET_ON_FLOOR):
            found.likely_floor = round(feet - _SOLE, 2)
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
        # People some metres apart, in centimetres, have the size of one limb in millimetres.
        if plain == "mm" and size < _WHOLE_BODY_MM and Body(frames, _SCALES["cm"]).is_tall.any():
            plain = None
        if plain and len(frames[0]) >= 4:
            found.units = plain
            despite = f", although it says {stated}" if stated else ""
            found.taken.append(f"{plain}, from the body's size{despite}")
    found.scale = _SCALES[found.units] if found.units else None


def _is_person(body: Body) -> bool:
    is_near = max(body.lowest) < 5
    return is_near and (bool(body.is_tall.any()) or up_axis(body) is not None)


def _find_up(found: Bearings, body: Body, tracks: Tracks) -> None:
    stated = tracks.up
    axis = up_axis(body, tracks.usual_up, stated)
    is_standing = axis is not None and body.is_tall[AXES.index(axis)]
    if stated and not is_standing and not tracks.is_up_optional:
        return
    found.up = axis
    if axis and axis != stated:
        despite = f", although such files have {stated.upper()} up" if stated else ""
        found.taken.append(f"{axis.upper()} up, from how the body is placed{despite}")


def _within(value: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= value <= limits[1]
