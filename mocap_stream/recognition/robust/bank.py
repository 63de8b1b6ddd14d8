"""Every path of a model, packed into the arrays that the kernels read and the file keeps."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mocap_stream.models.model import Model, damaged
from mocap_stream.recognition.cascade import Floats
from mocap_stream.recognition.robust.records import (
    DETAILS,
    MAX_POINTS,
    PATH,
    ROWS,
    START,
    Keyframes,
    Records,
)


class Bank(NamedTuple):
    keyframes: Keyframes
    progress: NDArray[np.float32]
    """At each keyframe: 0 at rest, 1 in the pose, more past it."""
    paths: Records
    starts: Records
    """The classes of the cascade: each a stretch of a path."""
    bounds: Floats
    """The starts' means, then their thresholds."""

    @classmethod
    def of(cls, model: Model, poses: int) -> Self:
        """The bank of so many poses in `learned`, checked so that no kernel can run out of it."""
        if not poses:
            return cls.joined([])
        keyframes = model.learned_array("keyframes", np.float32, (None, ROWS, None))
        paths = model.learned_array("paths", PATH, (None,))
        starts = model.learned_array("starts", START, (None,))
        progress = model.learned_array("progress", np.float32, (len(keyframes),))
        bounds = model.learned_array("bounds", np.float64, (2, len(starts), DETAILS))
        for values, low, high in (
            (paths["pose"], 0, poses),
            (paths["first"], 0, len(keyframes)),
            (paths["last"], paths["first"] + 1, len(keyframes) - 1),
            (paths["markers"], 1, min(keyframes.shape[2], MAX_POINTS)),
            (starts["path"], 0, len(paths) - 1),
            (starts["place"], 0, len(keyframes) - 1),
        ):
            if not ((low <= values) & (values <= high)).all():
                raise damaged("a path is out of range")
        if not np.isin(
            np.arange(1, poses + 1), paths["pose"][starts["path"][starts["in_pose"]]]
        ).all():
            raise damaged("a pose has no path")
        return cls(keyframes, progress, paths, starts, bounds)

    @classmethod
    def joined(cls, banks: Sequence[Self]) -> Self:
        width = max((bank.keyframes.shape[2] for bank in banks), default=1)
        keyframes = np.zeros((sum(len(bank.keyframes) for bank in banks), ROWS, width), np.float32)
        paths, starts = [np.zeros(0, PATH)], [np.zeros(0, START)]
        first = path_count = 0
        for bank in banks:
            count, _, markers = bank.keyframes.shape
            keyframes[first : first + count, :, :markers] = bank.keyframes
            paths.append(bank.paths.copy())
            paths[-1]["first"] += first
            paths[-1]["last"] += first
            starts.append(bank.starts.copy())
            starts[-1]["path"] += path_count
            starts[-1]["place"] += first
            first, path_count = first + count, path_count + len(bank.paths)
        return cls(
            keyframes,
            np.concatenate([np.zeros(0, np.float32), *(bank.progress for bank in banks)]),
            np.concatenate(paths, dtype=PATH),
            np.concatenate(starts, dtype=START),
            np.concatenate([np.zeros((2, 0, DETAILS)), *(bank.bounds for bank in banks)], axis=1),
        )

    def part(self, pose: int) -> Self:
        """The paths of one pose, which lie together."""
        rows = np.flatnonzero(self.paths["pose"] == pose)
        paths = self.paths[rows[0] : rows[-1] + 1].copy()
        first, end = paths["first"].min(), paths["last"].max() + 1
        own = (rows[0] <= self.starts["path"]) & (self.starts["path"] <= rows[-1])
        part = self.with_starts(own)
        paths["first"] -= first
        paths["last"] -= first
        part.starts["path"] -= rows[0]
        part.starts["place"] -= first
        keyframes, progress = self.keyframes[first:end], self.progress[first:end]
        return part._replace(keyframes=keyframes, progress=progress, paths=paths)

    def of_pose(self, pose: int) -> Self:
        """The same paths, all leading to this pose."""
        paths = self.paths.copy()
        paths["pose"] = pose
        return self._replace(paths=paths)

    def start_poses(self) -> NDArray[np.int32]:
        poses: NDArray[np.int32] = self.paths["pose"][self.starts["path"]]
        return poses

    def with_starts(self, chosen: NDArray[np.bool_ | np.intp]) -> Self:
        bounds = np.ascontiguousarray(self.bounds[:, chosen])
        return self._replace(starts=self.starts[chosen], bounds=bounds)

    def loosened(self, sensitivities: NDArray[np.float64]) -> Self:
        """With each pose's limits scaled. The first sensitivity is that of `none`."""
        paths, bounds = self.paths.copy(), self.bounds.copy()
        for limit in ("tolerance", "bulk_tolerance"):
            paths[limit] *= sensitivities[paths["pose"]]
        paths["slack"] = np.minimum(paths["slack"] * sensitivities[paths["pose"]], 0.6)
        bounds[1] *= np.sqrt(np.maximum(sensitivities, 1))[self.start_poses(), None]
        return self._replace(paths=paths, bounds=bounds)

    def mirrored(self) -> Self:
        keyframes = self.keyframes.copy()
        keyframes[:, 1] *= -1
        return self._replace(keyframes=keyframes)
