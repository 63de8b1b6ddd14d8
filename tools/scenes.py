"""Scenes of several people, composed from solo takes so that each marker's owner is known."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mocap_stream.feed.faults import disturb
from mocap_stream.frames import Frame, Markers
from mocap_stream.recordings.loading import Recording

RATE = 120.0
GHOST = -1
Take = NDArray[np.floating]
"""Frames x markers x 3 at RATE, with NaN for a hidden marker."""

_NOISE = 0.001
_WALKING = 1.2
_PASS_SECONDS = 2.0


def resampled(recording: Recording) -> Take:
    dense = recording.dense()
    at = np.arange(0, len(dense) - 1, recording.rate / RATE)
    before, share = at.astype(int), (at % 1)[:, None, None]
    return dense[before] * (1 - share) + dense[before + 1] * share


def centres(take: Take) -> Take:
    """Each frame's place on the floor, in a shape that can be added to a take."""
    return np.nanmean(take, axis=1, keepdims=True) * (1, 1, 0)


def turned(take: Take, yaw: float) -> Take:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return take @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def stretched(take: Take, frames: int) -> Take:
    """Played forwards and backwards until it has this many frames."""
    return np.pad(take, ((0, max(frames - len(take), 0)), (0, 0), (0, 0)), "reflect")[:frames]


class Part(NamedTuple):
    """One person's markers in each frame, of which the last few are ghosts."""

    frames: list[Markers]
    ghosts: int

    @classmethod
    def of(cls, take: Take, *, hide: int = 0, ghosts: int = 0, seed: int = 0) -> Self:
        noisy = take + np.random.default_rng(seed).normal(0, _NOISE, take.shape)
        frames = (Frame(number, number / RATE, markers) for number, markers in enumerate(noisy))
        disturbed = disturb(frames, hide=hide, ghosts=ghosts, seed=seed)
        return cls([f.markers[np.isfinite(f.markers[:, 0])] for f in disturbed], ghosts)

    def moved(self, offset: ArrayLike) -> Self:
        return self._replace(frames=[markers + np.float32(offset) for markers in self.frames])


@dataclass
class Scene:
    frames: list[Frame]
    owners: list[NDArray[np.int64]]
    """For each marker of each frame, its part's position in the cast, or GHOST."""

    @classmethod
    def of(cls, cast: Sequence[Part], seed: int = 0) -> Self:
        random, scene = np.random.default_rng(seed), cls([], [])
        for number, clouds in enumerate(zip(*(part.frames for part in cast), strict=True)):
            owners = []
            for owner, (cloud, part) in enumerate(zip(clouds, cast, strict=True)):
                owners += [owner] * (len(cloud) - part.ghosts) + [GHOST] * part.ghosts
            order = random.permutation(len(owners))
            scene.frames.append(Frame(number, number / RATE, np.concatenate(clouds)[order]))
            scene.owners.append(np.array(owners, np.int64)[order])
        return scene

    def count(self, number: int, bodies: Iterable[Markers]) -> list[Counter[int]]:
        """How many markers of each owner are in each body that was cut from a frame."""
        rows = map(tuple, self.frames[number].markers.tolist())
        owner = dict(zip(rows, self.owners[number].tolist(), strict=True))
        return [Counter(owner[tuple(row)] for row in body.tolist()) for body in bodies]


def passing(one: Take, other: Take, gap: float, random: np.random.Generator) -> list[Take]:
    """A stretch of each take, carried past the other at walking pace with centres `gap` apart."""
    frames = round(_PASS_SECONDS * RATE)
    along = _WALKING * _PASS_SECONDS * np.linspace(-0.5, 0.5, frames)
    path = np.stack([along, np.full(frames, gap / 2), np.zeros(frames)], axis=1)[:, None]
    carried, bearing = [], random.uniform(0, math.tau)
    for take, side in ((one, 0), (other, math.pi)):
        piece = stretched(take[random.integers(max(len(take) - frames, 1)) :], frames)
        x, y, _ = (centres(piece[-1:]) - centres(piece[:1])).ravel()
        walks = math.hypot(x, y) > 1  # then it faces the way that it is carried
        yaw = -math.atan2(y, x) if walks else random.uniform(0, math.tau)
        carried.append(turned(turned(piece - centres(piece), yaw) + path, side + bearing))
    return carried


@dataclass
class Tally:
    """Which markers went to their owner, and how often the numbers changed hands."""

    right: int = 0
    markers: int = 0
    swaps: int = 0

    def add(self, scene: Scene, splits: Iterable[Sequence[Markers]]) -> Self:
        """Judge a scene. A number belongs to whoever had most of its markers when first given."""
        belongs: dict[int, int] = {}
        swapped = False
        for number, bodies in enumerate(splits):
            self.markers += int(np.count_nonzero(scene.owners[number] != GHOST))
            for performer, counts in enumerate(scene.count(number, bodies)):
                del counts[GHOST]
                if counts:
                    most = counts.most_common(1)[0][0]
                    swapped |= belongs.setdefault(performer, most) != most
                    self.right += counts[belongs[performer]]
        self.swaps += swapped
        return self

    @property
    def percent(self) -> float:
        return 100 * self.right / self.markers
