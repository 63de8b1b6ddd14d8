"""The real `serve` command with its studio, and dancers on its feed."""

import re
import time
from contextlib import contextmanager

import numpy as np

from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.sockets import Publisher
from mocap_stream.frames import Frame
from tests.teaching.live.bodies import RATE, REST, SHAPES
from tools.rig import Ear, Served, free_feed, free_port, repeating, until


class Show:
    def __init__(self, folder):
        self.folder, self.model, self.feed = folder, folder / "show.model", free_feed()
        self._studio = ("--studio-address", free_port(), "--studio-folder", folder)

    @contextmanager
    def serving(self, *options):
        with Ear() as self.ear:
            options = ("--model", self.model, "--osc", self.ear.address, *self._studio, *options)
            with Served(*options, feed=self.feed) as self.served:
                self.url = re.search(r"Studio: (\S+)", self.served.log)[1]
                yield self

    @contextmanager
    def dancing(self, places=(0,)):
        with Publisher(FeedAddress(self.feed)) as publisher:
            dancers = Dancers(publisher, places)
            with repeating(dancers.step):
                yield dancers

    def all_of(self, address):
        return self.ear.all_of(address)

    def control(self, address, *arguments):
        return self.served.command(self.ear, address, *arguments)


class Dancers:
    """They stand at their places along x, and move to the shapes that they are given."""

    def __init__(self, publisher, places):
        self._publisher, self._number = publisher, 0
        self._places = np.array([[[x, 0, 0]] for x in places])
        self._shapes = np.array([REST] * len(places))
        self._goals, self._left = self._shapes.copy(), 0
        self._noise = np.random.default_rng(0)

    def take(self, name, performer=1):
        """Moves into the shape, or with None to rest, and stays in it."""
        self._goals[performer - 1] = SHAPES[name] if name else REST
        self._left = RATE // 2
        goal = self._number + RATE + RATE // 4
        until(lambda: self._number > goal)

    def repeat(self, name, performer=1):
        for shape in (name, None):
            self.take(shape, performer)

    def step(self):
        if self._left:
            self._shapes += (self._goals - self._shapes) / self._left
            self._left -= 1
        markers = self._noise.normal(self._shapes + self._places, 0.001).reshape(-1, 3)
        self._publisher.send(Frame(self._number, self._number / RATE, markers, source="<i>rig</i>"))
        self._number += 1
        time.sleep(0.5 / RATE)
