"""Which way is up, from how a body is placed. No answer is better than a wrong one."""

from mocap_stream.recordings.bodies import AXES, Body

_X_Y_Z = range(3)
_Y, _Z = AXES.index("y"), AXES.index("z")
_OFF_FLOOR = (_Y, AXES.index("-z"))
"""Common enough to be believed of someone whose feet are not at 0."""
_FEWEST_MARKERS = 6
# In metres.
_FLAT = 0.25
_LYING_DEPTH = 0.3
_FULL_HEIGHT = 1.3
_HIGHEST_BED = 1.2
_HIGHEST_FOOT, _WITH_FEET = 0.2, 1.45
_HEAD = (1.15, 2.4)
_SOLES = (-0.03, 0.1)
_RESTING, _PLANTED, _CROSSING = 0.03, 0.08, 0.45


def up_axis(body: Body, usual: str | None = None) -> str | None:
    """The one axis that can be up, or the usual one where several can."""
    choices = _of_whole_body(body) if body.is_tall.any() else []
    if not choices and not (body.is_tall & (body.length > _FULL_HEIGHT)).any():
        choices = _of_part(body, usual)
    if usual in [AXES[axis] for axis in choices]:
        return usual
    return AXES[choices[0]] if len(choices) == 1 and _is_plain(body, choices[0]) else None


def standing_level(body: Body, axis: int) -> float | None:
    """The height of the feet, if the body stands and stays at one level."""
    lowest = float(body.lowest[axis])
    # Markers that end at the knees are above the floor too, so only a whole body can be raised.
    has_feet = lowest < _HIGHEST_FOOT or body.length[axis] > _WITH_FEET
    return lowest if has_feet and body.is_tall[axis] and body.wander[axis] < 0.2 else None


def _is_plain(body: Body, axis: int) -> bool:
    """Whether the likeliest axis leaves no doubt. Turning a take needs more proof than not."""
    beds = [other for other in _beds(body) if other != axis]
    is_whole = body.is_tall[axis] and body.length[axis] > _FULL_HEIGHT
    if axis == _Z:
        return bool(body.touches[axis] or not (beds and is_whole) or body.balances(axis))
    if not body.could_be_over_floor[_Z]:
        is_standing = axis in _OFF_FLOOR and is_whole and not beds and body.balances(axis)
        return bool(body.touches[axis] or is_standing)
    is_only = body.allows[axis] and body.allows.sum() == 1 and not body.is_tall[_Z]
    is_planted = (body.touches[axis] or is_only) and _SOLES[0] < body.lowest[axis] < _SOLES[1]
    rests = _Z in beds and body.wander[_Z] <= body.wander[axis]
    return bool(is_whole and is_planted and not rests)  # spread arms are as long as a short body


def _beds(body: Body) -> list[int]:
    """The axes along which it might be lying on a floor or a table."""
    rests = body.allows & (body.wander < _RESTING) & (body.lowest < _HIGHEST_BED)
    return [axis for axis in _X_Y_Z if rests[axis] and not body.is_tall[axis]]


def _of_whole_body(body: Body) -> list[int]:
    tall = [axis for axis in range(len(AXES)) if body.is_tall[axis]]
    on_floor = [axis for axis in tall if body.touches[axis]]
    if len(on_floor) == 1 and body.allows.sum() == 1 and on_floor[0] in _X_Y_Z:
        return on_floor
    upright = [axis for axis in tall if body.balances(axis)]
    full = [axis for axis in tall if axis in _X_Y_Z and body.length[axis] > _FULL_HEIGHT]
    beds = [
        axis
        for axis in _X_Y_Z
        if body.allows[axis] and axis not in tall and body.wander[axis] < _RESTING
    ]
    mats = [axis for axis in beds if -0.02 < body.lowest[axis] < 0.1]
    if not upright and not body.is_frozen:  # an exercise lying down
        return mats or [axis for axis in beds if body.lowest[axis] < _HIGHEST_BED]
    if not upright:  # nothing moves, so only the floor tells standing from lying
        feet = [axis for axis in tall if axis in _X_Y_Z and body.touches[axis]]
        tables = [axis for axis in beds if body.length[axis] < _LYING_DEPTH and axis not in mats]
        return feet + mats + tables if feet or mats else full + beds

    grounded = [axis for axis in upright if axis in on_floor and body.wander[axis] < _PLANTED]
    grounded = [axis for axis in grounded if axis in _X_Y_Z] or [
        axis for axis in grounded if body.is_steadier_below(axis) and not body.allows[axis - 3]
    ]
    if grounded:
        # Spread arms are nearly as long as a short body, and may end at 0 by chance.
        is_short = max(body.length[grounded]) < _FULL_HEIGHT
        rivals = [axis for axis in _X_Y_Z if is_short and axis in tall and body.allows[axis]]
        return sorted({*_steadiest(body, grounded), *rivals})
    # It climbs, jumps or stands on a floor that is not at 0.
    near = [axis for axis in full if min(abs(body.lowest[axis]), abs(body.bottom[axis])) < 0.15]
    down = [
        axis + 3
        for axis in full
        if 20 * body.wander[axis + 3] < body.wander[axis]
        and body.lowest[axis] < -1
        and body.wander[axis + 3] < 0.003
    ]
    level = [axis for axis in full if body.wander[axis] < 2 * _PLANTED]
    return _steadiest(body, near or level) + down + (mats if full else [])


def _of_part(body: Body, usual: str | None) -> list[int]:
    """An upper body, a pair of legs or someone curled up: all that shows is the floor."""
    choices = [axis for axis in _X_Y_Z if body.allows[axis]]
    # Moving over the floor leaves only the height unchanged.
    steady = [axis for axis in choices if body.wander[axis] < _CROSSING]
    if len(steady) == 1 and body.touches[steady[0]]:
        choices = steady
    if usual in [AXES[axis] for axis in choices]:
        return choices
    if _Z in choices and _HEAD[0] < body.lowest[_Z] + body.length[_Z] < _HEAD[1]:
        # An upper body, where one would be. Hardly any system has X up.
        has_rival = _Y in choices and _HEAD[0] < body.lowest[_Y] + body.length[_Y] < _HEAD[1]
        choices = choices if has_rival else [_Z]
    # This is too little to go against custom with, or to say of something flat or sparse.
    is_body = body.markers >= _FEWEST_MARKERS and all(body.length[choices] > _FLAT)
    return choices if is_body and not usual else []


def _steadiest(body: Body, axes: list[int]) -> list[int]:
    least = min(body.wander[axes], default=0.0)
    return [axis for axis in axes if body.wander[axis] <= 3 * least]
