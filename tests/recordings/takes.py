"""Small made-up takes, and the files that hold them."""

import numpy as np

from mocap_stream.frames import Frame
from mocap_stream.recordings.session import Recorder

# One side of a body, as forwards, sideways and height in metres.
_SIDE = [
    (0.15, 0.12, 0.03), (-0.06, 0.1, 0.04), (0, 0.15, 0.08), (0.03, 0.15, 0.3), (0.03, 0.16, 0.5),
    (0.05, 0.17, 0.72), (0.1, 0.13, 0.96), (-0.1, 0.06, 1.0), (0.02, 0.26, 0.85), (0, 0.26, 1.1),
    (0.1, 0.04, 1.3), (-0.1, 0.08, 1.33), (0, 0.19, 1.45), (0.08, 0.06, 1.68), (-0.07, 0.07, 1.66),
]  # fmt: skip
BODY = np.array(_SIDE + [(x, -y, z) for x, y, z in _SIDE])


def standing(frames=60):
    """Frames x markers x 3 of someone who sways."""
    lean = np.sin(np.linspace(0, 7, frames))[:, None, None] * [0.03, 0.02, -0.005]
    noise = np.random.default_rng(1).normal(0, 0.0002, (frames, len(BODY), 3))
    return BODY + lean * BODY[:, 2:] + noise


def lying(height, frames=60):
    """Someone on their back at this height, who raises one leg."""
    body = np.tile(BODY[:, [2, 1, 0]] * [1, -1, 1] + [-0.8, 0, height + 0.13], (frames, 1, 1))
    angle = np.abs(np.sin(np.linspace(0, 7, frames)))[:, None]
    reach = 0.96 - BODY[:6, 2]
    body[:, :6, 0] += reach * (1 - np.cos(angle))
    body[:, :6, 2] += reach * np.sin(angle)
    return body + np.random.default_rng(1).normal(0, 0.0002, body.shape)


def plain_csv(path, points, rate=100):
    headings = [f"m{marker}_{axis}" for marker in range(points.shape[1]) for axis in "xyz"]
    rows = np.column_stack([np.arange(len(points)) / rate, points.reshape(len(points), -1)])
    np.savetxt(path, rows, "%.6f", ",", header=",".join(["time", *headings]), comments="")
    return path


def frames_of(points, rate=100):
    return [Frame(number, number / rate, markers) for number, markers in enumerate(points)]


def session(path, frames):
    with Recorder(path) as recorder:
        for frame in frames:
            recorder.add(frame)
    return path


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path
