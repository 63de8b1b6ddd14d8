"""A solid human figure around a set of joints, and its silhouette."""

import math

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.silhouettes.skeleton import JOINTS, Joints

PIXELS_PER_METRE = 100.0

Blend = dict[str, float]


def _between(start: str, end: str, share: float) -> Blend:
    return {start: 1 - share, end: share}


def _parts(side: str) -> list[tuple[Blend, float, Blend, float]]:
    """Tapered capsules: each end as a blend of joints, with its radius in metres."""
    shoulder, elbow, wrist, hand, hip, knee, ankle, toe = (
        name for name in JOINTS if name.startswith(side)
    )
    # Two capsules side by side make a trunk that is wider than it is deep.
    seat, chest = _between("pelvis", hip, 0.75), {"neck": 0.42, "spine": 0.25, shoulder: 0.33}
    waist = {"spine": 1.0, "pelvis": -0.4, hip: 0.4}
    calf, skull = _between(knee, ankle, 0.3), _between("head", "crown", 0.15)
    return [
        (seat, 0.100, waist, 0.100),
        (waist, 0.100, chest, 0.105),
        ({"neck": 1}, 0.060, {shoulder: 1}, 0.050),
        ({shoulder: 1}, 0.052, {elbow: 1}, 0.042),
        ({elbow: 1}, 0.043, {wrist: 1}, 0.030),
        ({wrist: 1}, 0.034, {hand: 1}, 0.028),
        ({hip: 1}, 0.088, {knee: 1}, 0.056),
        ({knee: 1}, 0.056, calf, 0.060),
        (calf, 0.060, {ankle: 1}, 0.036),
        ({ankle: 1}, 0.045, {toe: 1}, 0.028),
        ({"neck": 1}, 0.055, {"head": 1}, 0.055),
        (skull, 0.080, _between("head", "crown", 0.6), 0.088),
    ]


_PARTS = _parts("left") + _parts("right")[:-2]
_BLENDS = np.array([[[end.get(j, 0.0) for j in JOINTS] for end in part[::2]] for part in _PARTS])
_CLOTHES = 0.008
_RADII = np.array([part[1::2] for part in _PARTS]) + _CLOTHES


def render(
    joints: Joints,
    elevation: float = 0.0,
    girth: float = 1.0,
    pixels_per_metre: float = PIXELS_PER_METRE,
) -> NDArray[np.uint8]:
    """The silhouette, 255 on 0 with a thin margin. `girth` scales the figure's thickness."""
    ends = _BLENDS @ joint_pixels(joints, elevation, girth, pixels_per_metre)
    radii = _RADII * (girth * pixels_per_metre)
    width, height = (ends + radii[..., None]).max(axis=(0, 1)).astype(int) + 4
    image = np.zeros((height, width), np.uint8)
    _fill_capsules(ends, radii, image)
    return image


def joint_pixels(
    joints: Joints,
    elevation: float = 0.0,
    girth: float = 1.0,
    pixels_per_metre: float = PIXELS_PER_METRE,
) -> NDArray[np.float64]:
    """Each joint's column and row in the rendering. The camera is distant and looks along +Y."""
    tilt = math.radians(elevation)
    flat = joints @ np.array([[1, 0], [0, -math.sin(tilt)], [0, -math.cos(tilt)]])
    corner = (_BLENDS @ flat - girth * _RADII[..., None]).min(axis=(0, 1))
    pixels: NDArray[np.float64] = (flat - corner) * pixels_per_metre + 2
    return pixels


@kernel
def _fill_capsules(
    ends: NDArray[np.float64], radii: NDArray[np.float64], image: NDArray[np.uint8]
) -> None:
    for part in range(len(ends)):
        x0, y0, r0 = ends[part, 0, 0], ends[part, 0, 1], radii[part, 0]
        x1, y1, r1 = ends[part, 1, 0], ends[part, 1, 1], radii[part, 1]
        dx, dy = x1 - x0, y1 - y0
        length = dx * dx + dy * dy + 1e-9
        for y in range(int(min(y0 - r0, y1 - r1)), int(max(y0 + r0, y1 + r1)) + 1):
            for x in range(int(min(x0 - r0, x1 - r1)), int(max(x0 + r0, x1 + r1)) + 1):
                along = min(1.0, max(0.0, ((x - x0) * dx + (y - y0) * dy) / length))
                away = (x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2
                if away <= (r0 + along * (r1 - r0)) ** 2:
                    image[y, x] = 255
