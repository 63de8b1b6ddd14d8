"""The general learner that `robust` is compared with: a random forest on three histograms."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import mocap_stream as ms
from mocap_stream.models.model import Example

_BINS = 16
_CUE_SECONDS = 0.12


def histograms(markers: np.ndarray) -> np.ndarray:
    """Of distance from the centroid, distance from the vertical axis and height; soft-binned."""
    centred = markers - markers.mean(axis=0)
    measures = np.linalg.norm(centred, axis=1), np.hypot(*centred.T[:2]), markers[:, 2] / 2
    places = (np.stack(measures) / 1.15).clip(0, 1) * (_BINS - 1)
    return np.maximum(1 - np.abs(places[..., None] - np.arange(_BINS)), 0).mean(axis=1).ravel()


class Forest:
    def __init__(self, examples: Sequence[Example]) -> None:
        random, rows, labels = np.random.default_rng(0), [], []
        for example in examples:
            for frame in example.hold()[:: 8 if example.label == "none" else 4]:
                count = len(frame.markers)
                for hidden in (0, count // 10, count // 5):
                    body = random.permutation(frame.markers)[hidden:]
                    ghosts = random.uniform((-1, -1, 0), (1, 1, 2), (hidden // 2, 3))
                    ghosts[:, :2] += body[:, :2].mean(axis=0)
                    rows.append(histograms(np.concatenate([body, ghosts])))
                    labels.append(example.label)
        self._forest = RandomForestClassifier(100, random_state=0).fit(rows, labels)

    def play(self, frames: Sequence[ms.Frame]) -> tuple[list[str], list[ms.Event]]:
        """Each frame's label, and a cue whenever a new label has lasted 0.12 s."""
        labels = self._forest.predict([histograms(frame.markers) for frame in frames]).tolist()
        cues, held, last, since = [], "none", "none", 0.0
        for frame, label in zip(frames, labels, strict=True):
            if label != last:
                last, since = label, frame.time
            if label != held and frame.time - since >= _CUE_SECONDS:
                held = label
                if label != "none":
                    cues.append(ms.Event(frame.time, 1, "enter", ms.Pose(label, label, 1)))
        return labels, cues
