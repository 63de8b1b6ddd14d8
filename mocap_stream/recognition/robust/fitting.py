"""Fitting a path to a frame: place, facing, size and progress. Never a reflection or a tilt."""

import math
from typing import Any

import numpy as np

from mocap_stream.compiling import kernel
from mocap_stream.recognition.robust.pairing import find_nearest, pair_up, square_of
from mocap_stream.recognition.robust.records import STRICTNESS, WEIGHT, Keyframes, Record

_SMALLEST, _LARGEST = 0.55, 1.8
_SIZE_KNOWN, _SIZE_PLAY = 1.0, 0.06
_CAP = np.float32(0.4**2)
"""A marker that is farther off than this is simply misplaced."""
_BULK_CAP = np.float32(0.2)
"""Lower, so that the mean tells of the bulk of the body, whatever one limb does."""
_DOUBT = np.float32(0.08**2)
"""A possible ghost that is farther than this from its partner is ignored."""
_PULL = np.float32(0.1**2)
_ENOUGH_TO_TRIM = 20
_OVERSHOOT_SLACKS = 3.0
_YAWS = _SAMPLES = 16
_ZERO, _ONE = np.float32(0), np.float32(1)


@kernel
def aim(body: Record, keyframes: Keyframes, path: Record, fit: Record, turned: bool) -> None:
    """Begin a fit from the best of 16 yaws; if `turned`, from the best that faces away from it."""
    key, markers, placed = _keyframe(fit.place + 0.5, path), path.markers, body.placed
    x = y = square = _ZERO
    for i in range(markers):
        x, y = x + keyframes[key, 0, i], y + keyframes[key, 1, i]
    x, y = x / np.float32(markers), y / np.float32(markers)
    for i in range(markers):
        placed[0, i], placed[1, i] = keyframes[key, 0, i] - x, keyframes[key, 1, i] - y
        placed[2, i] = keyframes[key, 2, i]
        square += placed[0, i] ** 2 + placed[1, i] ** 2 + placed[2, i] ** 2
    scale = min(max(body.size / math.sqrt(square / markers + 1e-9), _SMALLEST), _LARGEST)

    turn = complex(math.cos(2 * math.pi / _YAWS), math.sin(2 * math.pi / _YAWS))
    for sample in range(_SAMPLES):
        j = (2 * sample + 1) * body.count // (2 * _SAMPLES)
        point = complex(body.points[0, j] - body.x, body.points[1, j] - body.y) * (1 / scale)
        for yaw in range(_YAWS):
            lane = sample * _YAWS + yaw
            body.left[0, lane], body.left[1, lane] = point.real, point.imag
            body.left[2, lane] = body.points[2, j] / scale
            point *= turn.conjugate()
    find_nearest(body.left, _SAMPLES * _YAWS, placed, markers, body.keys)
    misfit = body.pull
    for yaw in range(_YAWS):
        misfit[yaw] = 0
        for sample in range(_SAMPLES):
            misfit[yaw] += min(square_of(body.keys[sample * _YAWS + yaw]), _CAP)
    best = np.argmin(misfit[:_YAWS])
    if turned:
        for near in range(-2, 3):
            misfit[(best + near) % _YAWS] = math.inf
        best = np.argmin(misfit[:_YAWS])

    fit.closest = math.inf
    angle = 2 * math.pi * best / _YAWS
    fit.cos, fit.sin = scale * math.cos(angle), scale * math.sin(angle)
    fit.x, fit.y = body.x - fit.cos * x + fit.sin * y, body.y - fit.sin * x - fit.cos * y


@kernel
def refine(
    body: Record, keyframes: Keyframes, progress: Keyframes, path: Record, fit: Record
) -> None:
    """One round: pair the markers, move the fit to suit, and judge it."""
    _place(body, keyframes, path, fit)
    surplus, surplus_square, worst = _pair(body, path.markers, fit.cos**2 + fit.sin**2)
    _move(body, keyframes, path, fit)
    _place(body, keyframes, path, fit)

    # Markers weigh by how far they travel into the pose: one plus their share of the travel.
    key, shrink = _keyframe(fit.place, path), _ONE / (fit.cos**2 + fit.sin**2)
    plain = strict = surplus_square
    weight, worst_plain, worst_weight = surplus, worst, _ONE
    seen = bulk = travel = seen_travel = _ZERO
    for i in range(path.markers):
        own = keyframes[key, WEIGHT, i] * body.trust[i]
        square = min(_square(body, i) * shrink, _CAP)
        bulk += body.trust[i] * min(np.float32(math.sqrt(square)), _BULK_CAP)
        square *= own
        judged = square * keyframes[key, STRICTNESS, i]
        plain, strict, weight = plain + square, strict + judged, weight + own
        if judged > worst:
            worst, worst_plain, worst_weight = judged, square, own
        share = (keyframes[key, WEIGHT, i] - _ONE) ** 2
        seen, travel = seen + body.trust[i], travel + share
        seen_travel += share * body.trust[i]
    if seen >= _ENOUGH_TO_TRIM:  # one marker may have fallen off, or be a reflection
        plain, strict, weight = plain - worst_plain, strict - worst, weight - worst_weight
    fit.metres = fit.distance = math.inf
    if seen:
        fit.metres = math.sqrt(max(plain, 0.0) / weight)
        off_path = math.sqrt(max(strict, 0.0) / weight)
        fit.distance = max(off_path / path.tolerance, bulk / seen / path.bulk_tolerance)

    between = fit.place - key
    fit.progress = progress[key] + between * (progress[key + 1] - progress[key])
    fit.short = max(1 - fit.progress, (fit.progress - 1) / _OVERSHOOT_SLACKS) / path.slack
    fit.deviation = math.sqrt(math.sqrt(fit.distance**4 + fit.short**4))
    if fit.distance < fit.closest:
        fit.closest, fit.scale = fit.distance, math.sqrt(1 / shrink)
    fit.blind = seen < max(0.5 * path.markers, 3) or seen_travel < 0.12 * travel


@kernel
def _keyframe(place: float, path: Record) -> int:
    """The keyframe that begins the stretch of the path at `place`."""
    return int(max(min(int(place), path.last - 1), path.first))


@kernel
def _square(body: Record, i: int) -> np.float32:
    paired, placed = body.paired, body.placed
    dx, dy, dz = (
        paired[0, i] - placed[0, i],
        paired[1, i] - placed[1, i],
        paired[2, i] - placed[2, i],
    )
    return np.float32(dx * dx + dy * dy + dz * dz)


@kernel
def _place(body: Record, keyframes: Keyframes, path: Record, fit: Record) -> None:
    """Put the path's markers where the fit has them, in `body.placed`."""
    key = _keyframe(fit.place, path)
    between, cos, sin = fit.place - np.float32(key), fit.cos, fit.sin
    scale, to_x, to_y = np.float32(math.sqrt(cos * cos + sin * sin)), fit.x, fit.y
    for i in range(path.markers):
        x = keyframes[key, 0, i] + between * (keyframes[key + 1, 0, i] - keyframes[key, 0, i])
        y = keyframes[key, 1, i] + between * (keyframes[key + 1, 1, i] - keyframes[key, 1, i])
        z = keyframes[key, 2, i] + between * (keyframes[key + 1, 2, i] - keyframes[key, 2, i])
        body.placed[0, i] = cos * x - sin * y + to_x
        body.placed[1, i] = sin * x + cos * y + to_y
        body.placed[2, i] = scale * z


@kernel
def _pair(body: Record, markers: int, scale_square: np.float32) -> tuple[Any, Any, Any]:
    """Give each placed marker its point in `body.paired`, with a `body.trust` of 1 or 0.

    Returns the number, the summed squares and the worst square of the points left over.
    """
    pair_up(body, body.points, body.count, body.placed, markers)
    for i in range(markers):
        body.trust[i] = body.paired[0, i] = body.paired[1, i] = body.paired[2, i] = 0
    surplus = total = worst = _ZERO
    for j in range(body.count):
        i = body.partner[j]
        if i >= 0:
            for axis in range(3):
                body.paired[axis, i] = body.points[axis, j]
            body.trust[i] = body.proven[j] or _square(body, i) < _DOUBT
        elif body.proven[j]:
            square = min(square_of(body.closest[j]) / scale_square, _CAP)
            surplus, total, worst = surplus + _ONE, total + square, max(worst, square)
    return surplus, total, worst


@kernel
def _move(body: Record, keyframes: Keyframes, path: Record, fit: Record) -> None:
    """A step of weighted least squares, in which a far marker pulls less."""
    placed, paired, pull, markers = body.placed, body.paired, body.pull, path.markers
    total = x = y = shift_x = shift_y = _ZERO
    for i in range(markers):
        pull[i] = weight = body.trust[i] * _PULL / (_PULL + _square(body, i))
        total += weight
        x, y = x + weight * placed[0, i], y + weight * placed[1, i]
        shift_x += weight * (paired[0, i] - placed[0, i])
        shift_y += weight * (paired[1, i] - placed[1, i])
    if total < 1e-3:
        return
    x, y, shift_x, shift_y = x / total, y / total, shift_x / total, shift_y / total

    # Growing and progressing are solved together: sinking into a squat resembles shrinking.
    key, cos, sin = _keyframe(fit.place, path), fit.cos, fit.sin
    scale = np.float32(math.sqrt(cos * cos + sin * sin))
    twist = level = grow = grow_grow = grow_go = go = go_go = _ZERO
    for i in range(markers):
        px, py, pz = placed[0, i] - x, placed[1, i] - y, placed[2, i]
        ex, ey = paired[0, i] - placed[0, i] - shift_x, paired[1, i] - placed[1, i] - shift_y
        ez = paired[2, i] - pz
        ux = keyframes[key + 1, 0, i] - keyframes[key, 0, i]
        uy = keyframes[key + 1, 1, i] - keyframes[key, 1, i]
        vx, vy = cos * ux - sin * uy, sin * ux + cos * uy
        vz = scale * (keyframes[key + 1, 2, i] - keyframes[key, 2, i])
        twist += pull[i] * (px * ey - py * ex)
        level += pull[i] * (px * px + py * py)
        grow += pull[i] * (px * ex + py * ey + pz * ez)
        grow_grow += pull[i] * (px * px + py * py + pz * pz)
        grow_go += pull[i] * (px * vx + py * vy + pz * vz)
        go += pull[i] * (vx * ex + vy * ey + vz * ez)
        go_go += pull[i] * (vx * vx + vy * vy + vz * vz)
    grow_grow += np.float32(1e-6)
    advance = (go - grow * grow_go / grow_grow) / (go_go - grow_go**2 / grow_grow + 1e-4)
    place = _advanced(keyframes, path, fit.place, advance)
    within = min(max(place, key), key + 1) - fit.place
    growth = 1 + (grow - within * grow_go) / grow_grow
    low, high = _SMALLEST, _LARGEST
    if fit.closest < _SIZE_KNOWN:  # a body that stands up has not grown
        low, high = fit.scale * (1 - _SIZE_PLAY), fit.scale * (1 + _SIZE_PLAY)
    growth = min(max(growth * scale, low), high) / scale

    change = complex(level + 1e-6, twist)
    change *= float(growth) / abs(change)
    turned = change * complex(cos, sin)
    moved = change * complex(fit.x - x, fit.y - y) + complex(x + shift_x, y + shift_y)
    fit.place, fit.cos, fit.sin = place, turned.real, turned.imag
    fit.x, fit.y = moved.real, moved.imag


@kernel
def _advanced(keyframes: Keyframes, path: Record, place: Any, advance: Any) -> Any:
    """The place `advance` stretches on. What runs into the next stretch goes by its length."""
    key = _keyframe(place, path)
    place += advance
    other, border = (key + 1, key + 1) if place > key + 1 else (key - 1, key)
    if key <= place <= key + 1:
        return place
    if not path.first <= other < path.last:
        return float(border)
    own = next_ = np.float32(1e-6)
    for axis in range(3):
        for i in range(path.markers):
            own += (keyframes[key + 1, axis, i] - keyframes[key, axis, i]) ** 2
            next_ += (keyframes[other + 1, axis, i] - keyframes[other, axis, i]) ** 2
    return border + min(max((place - border) * math.sqrt(own / next_), -0.99), 0.99)
