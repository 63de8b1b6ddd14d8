"""A generated figure of 35 markers, for timing more distinct poses than any recording has."""

import numpy as np

from mocap_stream.frames import Clip, Frame
from mocap_stream.models.model import Example

RATE = 120
# Each limb hangs from the end of its parent (-1: the hips), shifted sideways.
_PARENTS = [-1, 0, 1, 0, 3, -1, 5, -1, 7]
_SHIFTS = [0, 0.2, 0, -0.2, 0, 0.1, 0, -0.1, 0]
_LENGTHS = [0.55, 0.3, 0.4, 0.3, 0.4, 0.45, 0.47, 0.45, 0.47]
_FREEDOM = np.array([0.3, 3, 3, 3, 3, 0.6, 0.4, 0.6, 0.4])[:, None]
_REST = np.array([[0, 0, 1.0], *[[0, 0, -1.0]] * 8])
_ALONG = [np.linspace(0.1, 1.45, 7), *[np.linspace(0.3, 1, count) for count in [3, 4] * 4]]
_SKIN = np.random.default_rng(0).normal(0, 0.03, (35, 3))


def random_poses(count: int, random: np.random.Generator) -> np.ndarray:
    """The direction of each limb in each pose."""
    return _unit(_REST + _FREEDOM * random.normal(size=(count, *_REST.shape)))


def repetition(
    pose: np.ndarray,
    random: np.random.Generator,
    start: int = 0,
    *,
    rate: int = RATE,
    markers: int = len(_SKIN),
) -> list[Frame]:
    """Two seconds: rest, move in by 0.75 s, hold until 1.25 s, move out. No two are the same."""
    times = np.arange(2 * rate) / rate
    way = np.interp(times, [0.15, 0.75, 1.25, 1.85], [0, 1, 1, 0])[:, None, None]
    target = pose + random.normal(0, 0.03, pose.shape)
    body = _markers(_unit(_REST + (target - _REST) * (1 - np.cos(np.pi * way)) / 2))
    body = body if markers == len(_SKIN) else _with_markers(body, markers)
    body += random.normal(0, 0.001, body.shape)
    return [Frame(number, number / rate, each) for number, each in enumerate(body, start)]


def demonstration(label: str, pose: np.ndarray, random: np.random.Generator) -> Example:
    frames = repetition(pose, random)
    return Example(label, Clip.from_frames(frames[:90:5] + frames[90:150:2]), 0.75, 1.25)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _markers(directions: np.ndarray) -> np.ndarray:
    ends, markers = [], []
    for limb, parent in enumerate(_PARENTS):
        root = (ends[parent] if parent >= 0 else np.zeros((1, 3))) + np.array([_SHIFTS[limb], 0, 0])
        bone = _LENGTHS[limb] * directions[:, limb]
        ends.append(root + bone)
        markers += [root + share * bone for share in _ALONG[limb]]
    body = np.stack(markers, axis=1) + _SKIN
    body[..., 2] -= body[..., 2].min(axis=1, keepdims=True)
    return body


def _with_markers(body: np.ndarray, count: int) -> np.ndarray:
    """Some of the markers, or small clusters in their place."""
    chosen = np.linspace(0, len(_SKIN) - 1, count).round().astype(int)
    return body[:, chosen] + np.random.default_rng(0).normal(0, 0.02, (count, 3))
