"""One telling frame of each pose, for thumbnails."""

import msgspec
import numpy as np

from mocap_stream.models.model import Example, Model


def portraits(model: Model) -> bytes:
    """JSON by the model's pose index: `examples`, and `markers` in mm or `mask` in base64."""
    groups = zip(model.poses, model.examples_by_pose()[1:], strict=True)
    return msgspec.json.encode(
        {pose.index: {"examples": len(own), **_middle(own[-1])} for pose, own in groups if own}
    )


def _middle(example: Example) -> dict[str, object]:
    clip = example.clip
    first = min(int(np.searchsorted(clip.times, example.start)), len(clip) - 1)
    frame = clip[(first + len(clip)) // 2]
    return {
        "markers": np.rint(frame.markers * 1000).astype(int).ravel().tolist(),
        "mask": frame.mask,
    }
