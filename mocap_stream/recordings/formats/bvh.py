"""BVH: a skeleton's hierarchy, then a row of channel values for each frame."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.cells import Numbers
from mocap_stream.recordings.formats.table import Table, number, open_table
from mocap_stream.recordings.tracks import Tracks, pack

SIGNATURE = re.compile(r"\A\s*HIERARCHY\s", re.IGNORECASE)
MAX_JOINTS = 2000
_MAX_WORDS = 30 * MAX_JOINTS
_CHANNEL = re.compile(r"([xyz])(position|rotation|scale)")
_FRAMES_AT_ONCE = 2000


class Motion(NamedTuple):
    names: tuple[str, ...]
    """Parents come before their children. An End Site is called `<joint>_end`."""
    parents: NDArray[np.intp]
    """-1 for a root."""
    positions: NDArray[np.float32]
    """Frames x joints x 3, in the file's own units and axes."""
    rate: float


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[tuple[int, str]] = field(default_factory=list)


def read_motion(path: str | os.PathLike[str]) -> Motion:
    try:
        with open_table(Path(path)) as table:
            return _read(table)[0]
    except RecordingError as error:
        raise RecordingError(f"{path}: {error}") from None


def read(table: Table) -> Tracks:
    """Joints as markers."""
    motion, joints, promised = _read(table)
    positions = motion.positions
    # A root at the origin is there, not hidden.
    positions[..., 1][~positions.any(axis=2)] = np.finfo(np.float32).tiny
    return Tracks(
        format="BVH",
        packed=pack([positions], motion.names),
        rate=motion.rate,
        promised=promised,
        span=_span(joints) or None,
        up="y",
    )


def _read(table: Table) -> tuple[Motion, list[_Joint], int]:
    table.delimiter = " "
    joints = _hierarchy(table)
    promised, period = (number(" ".join(table.row()).rpartition(":")[2]) for _ in range(2))
    if not (0 <= promised < math.inf and 1e-6 < period < 1e6):
        raise RecordingError("MOTION must be followed by `Frames: N` and `Frame Time: SECONDS`")
    width = sum(len(joint.channels) for joint in joints)
    if not width:
        raise RecordingError("no joint has CHANNELS, so nothing moves: export the take again")
    values = np.concatenate([np.empty((0, width)), *table.numbers(range(width), width)])
    is_short = np.isnan(values[:, -1])
    if is_short[:-1].any():
        line = table.line_of(int(is_short.argmax()))
        raise RecordingError(f"line {line} has fewer than {width} values: export the take again")
    values = values[~is_short]  # a file that was cut off keeps its whole rows
    if not len(values):
        raise RecordingError("there are no frames after MOTION: export the take again")
    parts = range(0, len(values), _FRAMES_AT_ONCE)
    with np.errstate(all="ignore"):
        positions = np.concatenate(
            [_positions(joints, values[first : first + _FRAMES_AT_ONCE]) for first in parts]
        )
    rate = 1 / period
    rate = round(rate) if abs(rate - round(rate)) < rate * 5e-4 else rate  # 0.00833 is 120 Hz
    names, parents = zip(*((joint.name, joint.parent) for joint in joints), strict=True)
    return Motion(names, np.array(parents), positions, float(rate)), joints, int(promised)


def _words(table: Table) -> Iterator[str]:
    count = 0
    while row := table.row():
        count += len(row)
        if count > _MAX_WORDS:
            raise RecordingError(f"the hierarchy is over the limit of {MAX_JOINTS:,} joints")
        yield from " ".join(row).replace("{", " { ").replace("}", " } ").split()


def _hierarchy(table: Table) -> list[_Joint]:
    joints: list[_Joint] = []
    inside = [-1]
    words = _words(table)
    try:
        for word in map(str.upper, words):
            if word == "MOTION" and joints and len(inside) == 1:
                return joints
            if word in ("ROOT", "JOINT", "END"):
                name = " ".join(iter(words.__next__, "{"))
                name = f"{joints[inside[-1]].name}_end" if word == "END" else name
                joints.append(_Joint(name, inside[-1]))
                inside.append(len(joints) - 1)
                if len(joints) > MAX_JOINTS:
                    raise RecordingError(f"there are more than the limit of {MAX_JOINTS:,} joints")
            elif word == "OFFSET":
                joints[inside[-1]].offset = [float(next(words).replace(",", ".")) for _ in "xyz"]
            elif word == "CHANNELS":
                for _ in range(int(next(words))):
                    axis, kind = _CHANNEL.findall(next(words).lower())[0]
                    joints[inside[-1]].channels.append(("xyz".index(axis), kind))
            elif word == "}" and len(inside) > 1:
                inside.pop()
            elif word != "HIERARCHY":
                break
    except (ValueError, IndexError, StopIteration):
        pass
    raise RecordingError(f"the BVH hierarchy breaks off at line {table.line}: export it again")


def _positions(joints: list[_Joint], values: Numbers) -> NDArray[np.float32]:
    """Forward kinematics, with frames on the last axis so that each step is one array operation."""
    channels = np.ascontiguousarray(values.T, np.float32)
    angles = channels * np.float32(math.pi / 180)
    each = zip(channels, np.cos(angles), np.sin(angles), strict=True)
    # The last entry, which a root's parent of -1 finds, is the world.
    places = np.zeros((len(joints) + 1, 3, len(values)), np.float32)
    world = list(np.eye(3, dtype=np.float32)[..., None])
    bases = [world] * (len(joints) + 1)
    for index, joint in enumerate(joints):
        parent = bases[joint.parent]
        basis, offset = list(parent), list(np.array(joint.offset, np.float32)[:, None])
        for (axis, kind), (value, cos, sin) in zip(joint.channels, each, strict=False):
            if kind == "position":
                offset[axis] = value
            elif kind == "rotation":
                one, other = (axis + 1) % 3, (axis + 2) % 3
                basis[one], basis[other] = (
                    basis[one] * cos + basis[other] * sin,
                    basis[other] * cos - basis[one] * sin,
                )
        places[index] = places[joint.parent] + sum(map(np.multiply, parent, offset))
        bases[index] = basis
    return np.ascontiguousarray(places[:-1].transpose(2, 0, 1))


def _span(joints: list[_Joint]) -> float:
    """The longest way along the bones from one tip to another: a toe to a hand, in a body."""
    longest, below = 0.0, [0.0] * len(joints)
    for index, joint in reversed(list(enumerate(joints))):
        if joint.parent >= 0:
            branch = below[index] + math.hypot(*joint.offset)
            longest = max(longest, below[joint.parent] + branch)
            below[joint.parent] = max(below[joint.parent], branch)
    return longest if longest < math.inf else 0.0
