"""Generated takes: a stick figure of 31 markers in a few shapes."""

import numpy as np

from mocap_stream.frames import Clip, Frame
from mocap_stream.models.model import Example, Model
from mocap_stream.recordings.labels import Span, labels_path, write_labels
from mocap_stream.recordings.session import Recorder
from mocap_stream.results.batch import frames_from
from mocap_stream.teaching.edits import teach

RATE = 100
# The height of the hips, and where the right hand is from its shoulder.
SHAPES = {
    "none": (0.95, (0.05, 0.0, -0.6)),
    "reach": (0.95, (0.05, 0.4, 0.55)),
    "wide": (0.95, (0.65, 0.0, 0.0)),
    "crouch": (0.45, (0.0, 0.6, 0.0)),
}


def figure(shape):
    hips, hand = SHAPES[shape]
    limbs = [np.linspace((0, 0.1, hips), (0, 0.05, hips + 0.8), 7)]
    for side in (-1, 1):
        shoulder = np.array([0.2 * side, 0, hips + 0.5])
        limbs.append(np.linspace(shoulder, shoulder + np.multiply(hand, (side, 1, 1)), 6))
        limbs.append(np.linspace((0.15 * side, -0.05, hips), (0.2 * side, 0.1, 0.03), 6))
    return np.concatenate(limbs)


def perform(script, *, seed=0, noise=0.002, glide=0.0):
    """Frames and spans for `(shape, seconds)` pairs. With None as the shape, nobody is seen.

    Each change of shape takes an unlabelled `glide` seconds more.
    """
    random, shapes, spans = np.random.default_rng(seed), [], []
    for shape, seconds in script:
        if shapes and glide:
            way = (1 - np.cos(np.linspace(0, np.pi, round(glide * RATE)))) / 2
            shapes += [shapes[-1] + share * (figure(shape) - shapes[-1]) for share in way]
        first = len(shapes)
        shapes += [figure(shape) if shape else np.empty((0, 3))] * round(seconds * RATE)
        if shape:
            spans.append(Span(first / RATE, len(shapes) / RATE, shape))
    return list(frames_from((random.normal(each, noise) for each in shapes), RATE)), spans


def beside(frames, others):
    """Two takes in one cloud, three metres apart."""
    return [
        Frame(one.number, one.time, np.concatenate([one.markers, np.add(other.markers, (3, 0, 0))]))
        for one, other in zip(frames, others, strict=True)
    ]


def save_take(path, frames, spans=(), *, settings=None, controls=()):
    """Record the frames. Each control is `(seconds, address, *arguments)`."""
    with Recorder(path, settings=settings) as recorder:
        for frame in frames:
            for seconds, address, *arguments in controls:
                if round(seconds * RATE) == frame.number:
                    recorder.note("control", address=address, arguments=arguments)
            recorder.add(frame)
    if spans:
        write_labels(labels_path(path), spans)
    return path


def example(label, shape=None, seconds=0.05):
    frames, _ = perform([(shape or label, seconds)], noise=0.01)
    return Example(label, Clip.from_frames(frames), 0.0, seconds, "generated")


def taught(method="paper", **labels):
    """A model of every shape, with `labels` in place of the shapes' own names."""
    examples = [example(labels.get(shape, shape), shape, seconds=2) for shape in SHAPES]
    return teach(Model(method=method), examples)
