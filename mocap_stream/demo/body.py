"""A jointed body that wears 35 markers. Every array here has a row for each frame."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mocap_stream.demo.postures import ANKLE_HEIGHT

Array = NDArray[np.float64]

_X, _Y, _Z = range(3)
_LEG_BONE, _UPPER_ARM, _FOREARM = 0.425, 0.29, 0.25
_MIRROR = np.array([-1.0, 1, 1])

_PELVIS = [[-0.12, 0.1, 0.08], [0.12, 0.1, 0.08], [-0.05, -0.11, 0.11], [0.05, -0.11, 0.11]]
_CHEST = [[0, -0.07, 0.41], [0, -0.12, 0.16], [0, 0.06, 0.35], [0, 0.11, 0.19], [0.09, -0.12, 0.28]]
_HEAD = [[-0.06, 0.08, 0.2], [0.06, 0.08, 0.2], [-0.06, -0.08, 0.18], [0.06, -0.08, 0.18]]
_HAND = [[0, 0.03, -_FOREARM], [0, -0.03, -_FOREARM], [0.025, 0, -_FOREARM - 0.08]]
_FOOT = [[0.045, 0, 0], [0, -0.07, -0.04], [0, 0.15, -0.045]]


def markers(trunk: Array, arms: tuple[Array, Array], legs: tuple[Array, Array]) -> Array:
    """Frames x 35 x 3. The columns are those of `Trunk`, `Arm` and `Leg`; left comes first."""
    centre, (bow, tilt, twist) = trunk[:, None, :3], trunk[:, 3:].T

    def spine(share: float) -> Array:
        return turn(_X, -share * bow) @ turn(_Y, share * tilt) @ turn(_Z, share * twist)

    pelvis, chest, head = spine(0.5), spine(1.0), spine(0.85)
    waist = centre + _on(spine(0.7), [[0, 0, 0.15]])
    neck = waist + _on(chest, [[0, 0, 0.42]])
    parts = [centre + _on(pelvis, _PELVIS), waist + _on(chest, _CHEST), neck + _on(head, _HEAD)]
    for side, arm, leg in zip((_MIRROR, np.ones(3)), arms, legs, strict=True):
        hip = centre + _on(spine(0.2), side * [[0.09, 0, 0]])
        parts += [waist + _on(chest, side * _arm(arm)), side * _leg(side * hip, leg)]
    return np.concatenate(parts, axis=1)


def turn(axis: int, degrees: ArrayLike) -> Array:
    """Rotation matrices about X, Y or Z."""
    angles = np.radians(degrees)
    one, other = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((*angles.shape, 3, 3))
    matrices[..., axis, axis] = 1
    matrices[..., one, one] = matrices[..., other, other] = np.cos(angles)
    matrices[..., other, one], matrices[..., one, other] = np.sin(angles), -np.sin(angles)
    return matrices


def _arm(arm: Array) -> Array:
    """A right arm, as seen from the chest."""
    lift, plane, bend, roll = arm.T
    upper = turn(_Z, plane) @ turn(_Y, -lift) @ turn(_Z, roll - plane)
    shoulder = np.array([0.18, 0, 0.33]) + lift[:, None, None] / 180 * [-0.02, 0, 0.05]
    elbow = shoulder + _on(upper, [[0, 0, -_UPPER_ARM]])
    tip = shoulder + np.array([0, 0, 0.05])
    hand = elbow + _on(upper @ turn(_X, bend), _HAND)
    return np.concatenate([tip, elbow + _on(upper, [[0.04, 0, 0]]), hand], axis=1)


def _leg(hip: Array, leg: Array) -> Array:
    """A right leg. The knee bends as far as it must for the foot to be in its place."""
    reach, flat = leg[:, None, :3] - hip, turn(_Z, -leg[:, 3])
    distance = np.linalg.norm(reach, axis=-1, keepdims=True)
    along = reach / distance
    # A soft limit: a knee that locked straight would snap.
    half = -np.logaddexp(-300 * distance / 2, -300 * 0.998 * _LEG_BONE) / 300
    front = _unit(np.cross(_on(flat, [[1, 0, 0]]), along))
    outward = np.cross(along, front)
    knee = hip + half * along + np.sqrt(_LEG_BONE**2 - half**2) * front
    ankle = hip + 2 * half * along

    pointed = np.tanh((leg[:, None, 2:3] - ANKLE_HEIGHT) / 0.3) ** 2
    toes = _unit((1 - 0.8 * pointed) * _on(flat, [[0, 1, 0]]) + pointed * _unit(ankle - knee) * 2)
    instep = _unit(np.cross(_on(flat, [[1, 0, 0]]), toes))
    foot = np.array(_FOOT) @ np.concatenate([np.cross(toes, instep), toes, instep], axis=1)
    thigh, shank = (hip + knee) / 2 + 0.085 * outward, (knee + ankle) / 2 + 0.055 * outward
    return np.concatenate([thigh, knee + 0.06 * outward, shank, ankle + foot], axis=1)


def _on(segment: Array, offsets: ArrayLike) -> Array:
    """Offsets that are fixed to a turned segment."""
    turned: Array = np.asarray(offsets, np.float64) @ segment.swapaxes(-1, -2)
    return turned


def _unit(vectors: Array) -> Array:
    units: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units
