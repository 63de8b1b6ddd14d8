"""Marker recordings as a camera would have seen them, for testing cues on real repetitions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.recordings.loading import load_recording
from mocap_stream.silhouettes.masks import encode
from mocap_stream.silhouettes.skeleton import JOINTS, turned
from tools.simulators.camera import photographed, ragged

_EVERY = 4
_HEAD = "LFHD RFHD LBHD RBHD"
_MARKERS = {
    "pelvis": "LASI RASI LPSI RPSI",
    "spine": "T10 STRN LASI RASI LPSI RPSI",
    "neck": "C7 CLAV",
    "head": f"{_HEAD} C7 CLAV",
    "crown": _HEAD,
    "shoulder": "#SHO",
    "elbow": "#ELB",
    "wrist": "#WRA #WRB",
    "hand": "#FIN",
    "hip": "#ASI #PSI",
    "knee": "#KNE",
    "ankle": "#ANK",
    "toe": "#TOE",
}


def filmed(path: Path, view: float, random: np.random.Generator) -> Iterator[Frame]:
    """A Plug-in Gait take as ragged masks, at a random place and size in the picture."""
    recording = load_recording(path)
    dense = np.apply_along_axis(_bridged, 0, recording.dense())[::_EVERY]

    def joint(name: str) -> np.ndarray:
        markers = _MARKERS[name.rpartition("_")[2]].replace("#", name[0].upper()).split()
        return dense[:, [recording.names.index(marker) for marker in markers]].mean(axis=1)

    poses = np.stack([joint(name) for name in JOINTS], axis=1)
    poses[:, JOINTS.index("crown")] += 0.8 * (joint("crown") - joint("head"))
    left_x, left_y, _ = np.median(joint("left_hip") - joint("right_hip"), axis=0)
    poses = turned(poses, view - np.degrees(np.arctan2(left_y, left_x)))
    size, across = random.uniform(130, 190), random.uniform(0.35, 0.65)
    for number, pose in enumerate(poses):
        mask = encode(ragged(photographed(pose, 1.0, size, across), random))
        yield Frame(number, number * _EVERY / recording.rate, NO_MARKERS, mask)


def _bridged(track: np.ndarray) -> np.ndarray:
    seen = np.flatnonzero(np.isfinite(track))
    return np.interp(np.arange(len(track)), seen, track[seen])
