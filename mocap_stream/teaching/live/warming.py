"""Loading kernels ahead of time, so that the first lesson is as quick as the others."""

from contextlib import suppress

import numpy as np

from mocap_stream.errors import MocapError
from mocap_stream.frames import Frame
from mocap_stream.models.model import Model
from mocap_stream.recognition.methods import method_of, recogniser
from mocap_stream.teaching.edits import teach
from mocap_stream.teaching.examples import demonstrated


def warm_up(model: Model) -> None:
    """Teach a throwaway model of the same method."""
    if model.method == "silhouette" and model.examples:
        frames = list(model.examples[0].clip)
    else:
        body = np.random.default_rng(0).uniform([-0.3, -0.2, 0], [0.3, 0.2, 1.7], (39, 3))
        crouch = np.interp(np.arange(120), [20, 40, 80, 100], [1, 0.6, 0.6, 1])
        shapes = np.array([body * [1, 1, depth] for depth in crouch], np.float32)
        frames = [Frame(number, number / 40, shape) for number, shape in enumerate(shapes)]
    with suppress(MocapError):
        taught = teach(Model(model.method), demonstrated(frames, "warm-up"))
        method_of(taught).advice(taught)


def warm_up_for_masks() -> None:
    """A new model is of markers until a demonstration turns out to come from a camera."""
    with suppress(MocapError, ImportError):  # the lesson itself will say what is missing
        recogniser(Model("silhouette"))
