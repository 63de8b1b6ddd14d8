"""The joints that every library keeps, and finding them in any maker's BVH skeleton."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError

Joints = NDArray[np.float32]
"""(...) x 21 x 3, in the order of `JOINTS`: metres, Z up."""

_SIDES = ("left", "right")
_LIMBS = ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "toe")
JOINTS = ("pelvis", "spine", "neck", "head", "crown", *(f"{s}_{j}" for s in _SIDES for j in _LIMBS))
PARENTS = (-1, 0, 1, 2, 3, 2, 5, 6, 7, 0, 9, 10, 11, 2, 13, 14, 15, 0, 17, 18, 19)
BONES = tuple((parent, joint) for joint, parent in enumerate(PARENTS) if parent >= 0)

_ANKLE_TO_SHOULDER = 1.38
"""Metres along leg and trunk for a person of 1.75 m. Every skeleton is scaled to it."""
_HELPERS = re.compile("twist|roll|pole|target|^ik|ik$")


def standard_joints(
    names: Sequence[str], parents: Sequence[int], positions: NDArray[np.floating]
) -> Joints:
    """The standard joints at the standard size, in the axes of `positions`."""
    rig = _Rig(names, parents, positions)
    at: dict[str, NDArray[np.floating]] = {}
    for side in _SIDES:
        for limb, pattern, tip in ((_LIMBS[:4], "hand|wrist", 0.6), (_LIMBS[4:], "foot|ankle", 0)):
            end = rig.find(pattern, side)
            middle = rig.above(end)
            root, bend, last = (positions[:, j] for j in (rig.above(middle), middle, end))
            points = (root, bend, last, rig.tip(end, last + tip * (last - bend)))
            at |= {f"{side}_{name}": point for name, point in zip(limb, points, strict=True)}
    at["pelvis"] = (at["left_hip"] + at["right_hip"]) / 2
    at["neck"] = (at["left_shoulder"] + at["right_shoulder"]) / 2
    at["spine"] = rig.nearest_above(rig.find("head"), (at["pelvis"] + at["neck"]) / 2)
    at["head"] = positions[:, rig.find("head")]
    at["crown"] = rig.tip(rig.find("head"), 2 * at["head"] - at["neck"])
    chain = ("left_ankle", "left_knee"), ("left_knee", "left_hip"), ("pelvis", "neck")
    size = sum(np.median(np.linalg.norm(at[a] - at[b], axis=1)) for a, b in chain)
    if not size > 0:
        raise RecordingError("its skeleton has no size")
    joints = np.stack([at[name] for name in JOINTS], axis=1) * (_ANKLE_TO_SHOULDER / size)
    return joints.astype(np.float32)


def upright_axis(joints: Joints) -> str:
    """The axis along which the body mostly stands. BVH does not say, and is usually Y up."""
    rise = (joints[:, 2] - joints[:, [11, 19]].mean(axis=1)).mean(axis=0)
    return "z" if rise[2] > 2 * np.hypot(rise[0], rise[1]) else "y"


def facing_camera(joints: Joints) -> Joints:
    """Each pose over the origin, on the floor, and turned so that its hips face -Y."""
    centred = joints - joints[:, :1]
    centred[..., 2] -= centred[..., 2].min(axis=1, keepdims=True)
    leftward = centred[:, 9] - centred[:, 17]
    return turned(centred, -np.degrees(np.arctan2(leftward[:, 1], leftward[:, 0])))


def turned(joints: Joints, degrees: NDArray[np.floating] | float) -> Joints:
    """Turned anticlockwise as seen from above, by one angle or by one for each pose."""
    angle = np.radians(degrees)[..., None]
    cos, sin = np.cos(angle), np.sin(angle)
    result = joints.copy()
    result[..., 0] = cos * joints[..., 0] - sin * joints[..., 1]
    result[..., 1] = sin * joints[..., 0] + cos * joints[..., 1]
    return result


class _Rig:
    """Names agree between makers only for hands, feet and head. The tree gives the rest."""

    def __init__(
        self, names: Sequence[str], parents: Sequence[int], positions: NDArray[np.floating]
    ) -> None:
        self._names = [name.rpartition(":")[2] for name in names]
        self._parents = parents
        self._sample = positions[:: 1 + len(positions) // 50]
        self._positions = positions

    def find(self, pattern: str, side: str | None = None) -> int:
        for joint, name in enumerate(self._names):
            named = re.search(pattern, name.lower()) and not _HELPERS.search(name.lower())
            if named and (side is None or _side_of(name) == side):
                return joint
        wanted = " ".join(filter(None, (side, pattern.replace("|", " or "))))
        raise RecordingError(f"it has no joint named {wanted}: a whole human skeleton is needed")

    def above(self, joint: int) -> int:
        for parent in self._ancestors(joint):
            is_helper = _HELPERS.search(self._names[parent].lower())
            if not is_helper and self._length(joint, parent) > 0:
                return parent
        raise RecordingError(f"no limb leads to {self._names[joint]}: a human skeleton is needed")

    def nearest_above(self, joint: int, target: NDArray[np.floating]) -> NDArray[np.floating]:
        def away(other: int) -> float:
            return float(np.abs(self._positions[:, other] - target).sum())

        return self._positions[:, min(self._ancestors(joint), key=away, default=joint)]

    def tip(self, joint: int, otherwise: NDArray[np.floating]) -> NDArray[np.floating]:
        below = [other for other in range(len(self._names)) if joint in self._ancestors(other)]
        far = max(below, key=lambda other: self._length(joint, other), default=joint)
        return self._positions[:, far] if self._length(joint, far) > 0 else otherwise

    def _ancestors(self, joint: int) -> list[int]:
        line = []
        while (joint := self._parents[joint]) >= 0:
            line.append(joint)
        return line

    def _length(self, one: int, other: int) -> float:
        return float(np.linalg.norm(self._sample[:, one] - self._sample[:, other], axis=1).mean())


def _side_of(name: str) -> str | None:
    """Reads LeftHand, lHand, lwrist, hand.L and Bip01_L_Hand alike."""
    lower = name.lower()
    for side in _SIDES:
        letter = rf"(?<![a-z]){side[0]}(?:hand|wrist|foot|ankle|(?![a-z]))"
        if side in lower or re.search(letter, lower) or name.endswith(side[0].upper()):
            return side
    return None
