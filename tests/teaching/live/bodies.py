"""A cloud of markers that crouches or reaches, for tests that need no real recording."""

import numpy as np

from mocap_stream.frames import Frame
from mocap_stream.models.model import Model
from mocap_stream.teaching.edits import teach
from mocap_stream.teaching.examples import demonstrated

RATE = 60
REST = np.random.default_rng(1).uniform([-0.25, -0.12, 0], [0.25, 0.12, 1.7], (39, 3))
SHAPES = {"crouch": REST * [1.3, 2.5, 0.55], "reach": REST * [2.2, 1, 1.3]}


def repetition(name, start=0):
    """Three seconds: rest, the way into the pose, a second in it, and back."""
    noise = np.random.default_rng(start).normal(0, 0.001, (3 * RATE, *REST.shape))
    depths = np.interp(np.arange(3 * RATE) / RATE, [0.5, 1, 2, 2.5], [0, 1, 1, 0])
    return [
        Frame(number, number / RATE, REST + depth * (SHAPES[name] - REST) + noise[number - start])
        for number, depth in enumerate(depths, start)
    ]


def taught(*names, model=None):
    examples = [each for name in names for each in demonstrated(repetition(name), name)]
    return teach(model or Model(), examples)
