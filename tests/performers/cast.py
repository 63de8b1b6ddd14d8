"""Generated people to put on a stage, and a way to watch a tracker follow them."""

import numpy as np

from mocap_stream.frames import Frame
from mocap_stream.performers.stage import Stage
from mocap_stream.performers.tracker import Tracker
from mocap_stream.settings import Settings
from tools.benchmarks.harness import figure
from tools.scenes import GHOST, RATE, Part, Scene, centres, stretched

MARKERS = 35
HIDDEN = np.nan
BOX = np.array([(x, y, z) for x in (0, 0.5) for y in (0, 0.4) for z in (0.1, 0.5)])


def at(seconds):
    return round(seconds * RATE)


def person(seconds, path, *, seed=0, still=False):
    """Someone who moves their limbs, and follows `{time: (x, y)}`, or stays at `(x, y)`."""
    random = np.random.default_rng(seed)
    frames = figure.repetition(figure.random_poses(1, random)[0], random)
    take = np.array([frame.markers for frame in frames[: 1 if still else None]], float)
    return carried(take - centres(take[:1]), seconds, path)


def carried(take, seconds, path):
    path = path if isinstance(path, dict) else {0: path}
    times = np.arange(at(seconds)) / RATE
    x, y = (np.interp(times, list(path), axis) for axis in zip(*path.values(), strict=True))
    return stretched(take, len(times)) + np.stack([x, y, 0 * x], axis=1)[:, None]


def thing(markers, seconds, place):
    return carried(np.array(markers, float)[None], seconds, place)


def unseen(take, start, end=None):
    take = take.copy()
    take[at(start) : None if end is None else at(end)] = HIDDEN
    return take


def tracker(performers=1, **stage):
    return Tracker(Settings(performers=performers, stage=Stage(**stage)))


class Show:
    """What a tracker made of some takes. An owner is a take's position among them."""

    def __init__(self, tracker, *takes, hide=0, ghosts=0):
        cast = [Part.of(take, hide=hide, ghosts=ghosts, seed=n) for n, take in enumerate(takes)]
        self.scene = Scene.of(cast)
        self.bodies = [tracker.split(frame, frame.time) for frame in self.scene.frames]

    def counts(self, number):
        counts = self.scene.count(number, [body.frame.markers for body in self.bodies[number]])
        return [{owner: n for owner, n in each.items() if owner != GHOST} for each in counts]

    def owners(self, start=0, end=None):
        """Every way in which the numbers were held between two times."""
        numbers = range(len(self.bodies))[at(start) : None if end is None else at(end)]
        return {
            tuple(max(each, key=each.get, default=None) for each in self.counts(number))
            for number in numbers
        }

    def is_exactly(self, owner, start=0, performer=1):
        """Whether a performer had all of one take's markers, and none of another's."""
        return all(
            self.counts(number)[performer - 1] == {owner: (owners == owner).sum()}
            for number, owners in enumerate(self.scene.owners)
            if number >= at(start)
        )

    def presence(self, performer=1):
        """The times at which a performer came and left, in turn."""
        present = [False, *(bodies[performer - 1].present for bodies in self.bodies)]
        return (np.flatnonzero(np.diff(present)) / RATE).tolist()


def frames_of(take, rate):
    return [Frame(number, number / rate, markers) for number, markers in enumerate(take)]
