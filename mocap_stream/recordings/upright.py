"""Which way is up, from how a body is placed. No answer is better than a wrong one.

Each sign of being up earns an axis points, and an axis is taken only if it is well ahead. They were
fitted to real takes that were cut down, laid flat, turned and moved, as in the `up_axis` benchmark.
"""

import numpy as np
from numpy.typing import NDArray

from mocap_stream.recordings.bodies import AXES, OPPOSITE, Body

_CUSTOM = {"x": -5, "y": 0, "z": 0, "-x": -20, "-y": -8, "-z": -8}
_LEAD, _LEAD_TO_TURN_A_PART = 6, 12
_USUAL, _STATED = 3, 4
_FEWEST_MARKERS = 6
# In metres.
_FLAT, _FULL_HEIGHT, _CEILING = 0.45, 1.3, 3.0
_ON_FLOOR, _WITHIN_REACH = (-0.05, 0.15), (-0.08, 1.25)
_HIPS, _HEAD = (0.4, 1.25), (1.15, 2.1)
_SWAY, _PLANTED, _RESTING = 0.004, 0.01, 0.03


def up_axis(body: Body, usual: str | None = None, stated: str | None = None) -> str | None:
    """`usual` is the vendor's habit, and `stated` what the file or its format says."""
    if body.markers < _FEWEST_MARKERS:
        return stated
    points = _evidence(body) + [_CUSTOM[axis] for axis in AXES]
    if expected := stated or usual:
        points[AXES.index(expected)] += _STATED if stated else _USUAL
    second, best = points.argsort()[-2:]
    if stated and points[AXES.index(stated)] == points[best]:
        return stated
    lead, is_turn = points[best] - points[second], AXES[best] != (expected or "z")
    # Turning a take needs more proof than leaving it.
    if is_turn and not (_is_whole(body) | _within(body.lowest, _ON_FLOOR))[best]:
        return None
    needed = _LEAD_TO_TURN_A_PART if is_turn and not body.is_tall[best] else _LEAD
    return AXES[best] if lead >= needed else None


def _evidence(body: Body) -> NDArray[np.int64]:
    is_whole, is_flat = _is_whole(body), body.usual_length < _FLAT
    is_on_floor = _within(body.lowest, _ON_FLOOR)
    is_over_floor = _within(body.lowest, _WITHIN_REACH) & (body.highest < _CEILING)
    is_steadier_below = 3 * body.wander < body.wander[OPPOSITE]
    is_torso = ~is_whole & ~is_flat & _within(body.lowest, _HIPS) & _within(body.highest, _HEAD)
    stands, lies, is_stiller_below = _posture(body)
    signs = (
        (5, is_over_floor),
        (5, is_steadier_below & (body.wander < _PLANTED)),
        # Standing.
        (9, body.is_tall & is_on_floor),
        (3, is_whole),
        (9, is_whole & stands),
        (5, is_stiller_below),
        # Lying.
        (-12, lies),
        (3, is_flat & is_steadier_below),
        (3, is_flat & is_on_floor & (body.wander < _RESTING)),
        # Legs or an upper body are taller than they are deep.
        (6, is_torso),
        (-4, is_flat & ~is_whole.any()),
    )
    points, axes = map(np.array, zip(*signs, strict=True))
    evidence: NDArray[np.int64] = points @ axes
    return evidence


def _posture(body: Body) -> NDArray[np.bool_]:
    """Along which axes a tall body stands, lies, and is stiller at its lower end."""
    stands, lies, is_stiller_below = found = np.zeros((3, len(AXES)), bool)
    if body.is_tall[axis := int(body.usual_length.argmax())]:
        low, middle, high, limbs, back = body.sway(axis)
        # Keeping balance moves hips and head, more than the feet. A lying trunk rests.
        sway, least = min(middle, max(low, high)), min(_SWAY, max(3 * min(low, high), _SWAY / 2))
        stands[axis::3] = sway > least and back > _SWAY / 4
        lies[:] = body.is_tall & (not stands[axis] and limbs > _RESTING)
        is_stiller_below[axis::3] = low < min(middle, high / 2), high < min(middle, low / 2)
        is_stiller_below &= ~lies
    return found


def _is_whole(body: Body) -> NDArray[np.bool_]:
    return body.is_tall & (body.length > _FULL_HEIGHT)


def _within(values: NDArray[np.float32], limits: tuple[float, float]) -> NDArray[np.bool_]:
    return (limits[0] < values) & (values < limits[1])
