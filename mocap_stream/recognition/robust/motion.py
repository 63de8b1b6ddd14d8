"""Following points from frame to frame: which are real, and whether the body has come to rest."""

import math

import numpy as np

from mocap_stream.compiling import kernel
from mocap_stream.frames import Markers
from mocap_stream.recognition.robust.pairing import pair_up
from mocap_stream.recognition.robust.records import MAX_POINTS, Record

# A trail's columns: position, quick and slow velocity, where it began, and its age.
_QUICK, _SLOW, _ORIGIN, _AGE = 3, 6, 9, 12
_QUICK_SECONDS, _SLOW_SECONDS = 0.02, 0.15
_LONGEST_STEP = 0.25
_FARTHEST = 1e3

GHOST_SECONDS = 0.6
_GHOST_TRAVEL = 0.03
"""A point that has lasted longer, or moved farther, is no passing reflection."""

TOGETHER = 4
"""So many points that jump in one frame are a limb, across a cut or a gap in the feed."""

_SLOWED = 0.5
"""The share of its recent top pace at which a movement is ending."""
_TOP_PACE_SECONDS = 1.5
_STILL = 0.025
"""Metres a second, as the root mean square over the markers."""


@kernel
def observe(body: Record, markers: Markers, time: float, gap: float) -> None:
    """Take in a frame. A still point farther than `gap` from every other is a stray."""
    count = take_sorted(body, markers)
    step, body.time = time - body.time, time
    _extend_trails(body, count, step)
    trails, seen = body.trails[body.turn], body.seen
    kept = 0
    for i in range(count):
        travel = np.float32(0)
        for axis in range(3):
            travel += (trails[i, axis] - trails[i, _ORIGIN + axis]) ** 2
        has_moved = travel > _GHOST_TRAVEL**2
        if has_moved or _has_neighbour(body, i, count, gap):
            for axis in range(3):
                body.points[axis, kept] = seen[axis, i]
            body.proven[kept] = has_moved or trails[i, _AGE] >= GHOST_SECONDS
            kept += 1
    body.count = kept


@kernel
def has_settled(body: Record) -> bool:
    return bool(body.drift < _STILL or body.pace < _SLOWED * body.top_pace)


@kernel
def take_sorted(body: Record, markers: Markers) -> int:
    """Put the visible markers in `body.seen` by height, so that their order cannot matter."""
    given, count = body.left, 0
    for i in range(len(markers)):
        x, y, z = markers[i, 0], markers[i, 1], markers[i, 2]
        if abs(x) + abs(y) + abs(z) < _FARTHEST:
            if count == MAX_POINTS:
                return 0
            given[0, count], given[1, count], given[2, count] = x, y, z
            count += 1
    for i in range(count):
        body.keys[i] = 0
    for j in range(count):
        x, z = given[0, j], given[2, j]
        for i in range(count):
            comes_first = (x < given[0, i]) | ((x == given[0, i]) & (j < i))
            body.keys[i] += np.int32((z < given[2, i]) | ((z == given[2, i]) & comes_first))
    for i in range(count):
        for axis in range(3):
            body.seen[axis, body.keys[i]] = given[axis, i]
    return count


@kernel
def _has_neighbour(body: Record, i: int, count: int, gap: float) -> bool:
    seen = body.seen
    for direction in (-1, 1):
        j = i + direction
        while 0 <= j < count and abs(seen[2, j] - seen[2, i]) < gap:
            dx, dy, dz = seen[0, j] - seen[0, i], seen[1, j] - seen[1, i], seen[2, j] - seen[2, i]
            if dx * dx + dy * dy + dz * dz < gap * gap:
                return True
            j += direction
    return False


@kernel
def _extend_trails(body: Record, count: int, step: float) -> None:
    old, new, seen = body.trails[body.turn], body.trails[1 - body.turn], body.seen
    old_count = body.trail_count if 0 <= step < _LONGEST_STEP else 0
    body.turn, body.trail_count = 1 - body.turn, count
    for j in range(old_count):
        for axis in range(3):
            body.placed[axis, j] = old[j, axis] + old[j, _QUICK + axis] * step
    pair_up(body, seen, count, body.placed, old_count)

    reach = (0.03 + 3.0 * step) ** 2
    rate = np.float32(1 / step if step > 0 else 0.0)
    quick = np.float32(step / (step + _QUICK_SECONDS) if step > 0 else 0.0)
    slow = np.float32(step / (step + _SLOW_SECONDS) if step > 0 else 0.0)
    continued = 0
    for i in range(count):
        j, jump = body.partner[i], np.float32(0)
        for axis in range(3):
            jump += (seen[axis, i] - body.placed[axis, max(j, 0)]) ** 2
        if j < 0 or jump > reach:
            _begin_trail(body, i, 0.0)
            continue
        continued += 1
        for axis in range(3):
            velocity = (seen[axis, i] - old[j, axis]) * rate
            velocity = old[j, _QUICK + axis] + quick * (velocity - old[j, _QUICK + axis])
            new[i, axis], new[i, _ORIGIN + axis] = seen[axis, i], old[j, _ORIGIN + axis]
            new[i, _QUICK + axis] = velocity
            new[i, _SLOW + axis] = old[j, _SLOW + axis] + slow * (velocity - old[j, _SLOW + axis])
        new[i, _AGE] = old[j, _AGE] + step

    body.is_new = 2 * continued <= count
    body.frames = 0 if body.is_new else body.frames + 1
    if body.is_new:
        body.pace = body.top_pace = body.drift = 0
        for i in range(count):
            _begin_trail(body, i, GHOST_SECONDS)
    else:
        for i in range(count):
            if count - continued >= TOGETHER and new[i, _AGE] == 0:
                new[i, _AGE] = GHOST_SECONDS
        _measure_pace(body, count, step)


@kernel
def _begin_trail(body: Record, i: int, age: float) -> None:
    trails = body.trails[body.turn]
    for axis in range(3):
        trails[i, axis] = trails[i, _ORIGIN + axis] = body.seen[axis, i]
        trails[i, _QUICK + axis] = trails[i, _SLOW + axis] = 0
    trails[i, _AGE] = age


@kernel
def _measure_pace(body: Record, count: int, step: float) -> None:
    """How fast the shape goes on changing as it lately has; noise and tremor average out.

    Travelling and turning as a whole are taken off, since they leave the pose as it is.
    """
    trails = body.trails[body.turn]
    place = quick = slow = quick_turn = slow_turn = 0j
    spread = along = drift = 0.0
    for i in range(count):
        at = complex(trails[i, 0], trails[i, 1])
        now = complex(trails[i, _QUICK], trails[i, _QUICK + 1])
        lately = complex(trails[i, _SLOW], trails[i, _SLOW + 1])
        place, quick, slow = place + at, quick + now, slow + lately
        quick_turn += at.conjugate() * now
        slow_turn += at.conjugate() * lately
        spread += at.real**2 + at.imag**2
        for axis in range(3):
            along += trails[i, _QUICK + axis] * trails[i, _SLOW + axis]
            drift += trails[i, _SLOW + axis] ** 2
    centre = place.conjugate() * (1 / count)
    spread += 1e-6 - (centre * place).real
    quick_spin, slow_spin = (quick_turn - centre * quick).imag, (slow_turn - centre * slow).imag
    along -= (quick * slow.conjugate()).real / count + quick_spin * slow_spin / spread
    drift -= (slow * slow.conjugate()).real / count + slow_spin**2 / spread
    body.drift = math.sqrt(max(drift, 1e-12) / count)
    body.pace = along / count / body.drift
    body.top_pace = max(body.pace, body.top_pace * (1 - step / _TOP_PACE_SECONDS))
