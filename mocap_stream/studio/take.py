"""A recording opened for scrubbing."""

from collections.abc import Iterable

import numpy as np

from mocap_stream.errors import RecordingError
from mocap_stream.frames import Clip
from mocap_stream.recordings.loading import Recording

MAX_FRAMES = 1_000_000
CHUNK_SECONDS = 2.0
_CURVE_POINTS = 6000
_HEIGHTS = np.linspace(0, 1, 12)


class Take:
    def __init__(self, recording: Recording) -> None:
        if not 0 < len(recording) <= MAX_FRAMES:
            raise RecordingError(
                f"it has {len(recording)} frames, and the studio opens from 1 to {MAX_FRAMES}"
            )
        self._clip, self._rate = Clip.from_frames(recording), recording.rate

    def outline(self) -> dict[str, object]:
        clip = self._clip
        numbers = range(0, len(clip), -(-len(clip) // _CURVE_POINTS))
        period = 1 / self._rate if self._rate else 0.01
        return {
            "duration": float(clip.times[-1]) + period,
            "period": period,
            "chunk": CHUNK_SECONDS,
            "curve": list(zip(clip.times[numbers].tolist(), self._reach(numbers), strict=True)),
        }

    def chunk(self, number: int) -> list[dict[str, object]]:
        """The frames of one stretch of time, from the one that shows as it begins."""
        bounds = np.array([number, number + 1], float) * CHUNK_SECONDS
        first, last = np.searchsorted(self._clip.times, bounds, side="right").tolist()
        frames = map(self._clip.__getitem__, range(max(first - 1, 0), last))
        return [{"time": f.time, "markers": f.markers, "mask": f.mask} for f in frames]

    def _reach(self, numbers: Iterable[int]) -> list[float]:
        """How far the markers' heights are from the first frame's, 0 to 1. Holds are plateaus."""
        heights = [self._clip[number].markers[:, 2] for number in numbers]
        seen = [row for row, each in enumerate(heights) if len(each)]
        reach = np.zeros(len(heights))
        if seen:
            shapes = np.array([np.quantile(heights[row], _HEIGHTS) for row in seen])
            reach[seen] = np.abs(shapes - shapes[0]).mean(axis=1)
        scaled: list[float] = np.round(reach / max(reach.max(), 0.02), 3).tolist()
        return scaled
