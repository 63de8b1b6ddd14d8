"""The two services that ours is timed against: `python -m ... floor|plain FEED PORT MODEL`."""

import asyncio
import socket
import sys
from collections.abc import Callable

import msgpack
import numpy as np
import zmq
import zmq.asyncio
from pythonosc.osc_message_builder import OscMessageBuilder

from mocap_stream.models.file import load_model
from mocap_stream.models.model import Model
from mocap_stream.osc.message import encode


def numpy_paper(model: Model) -> Callable[[np.ndarray], int]:
    """The paper's method with every step vectorised."""
    means, thresholds = model.learned["bounds"]
    bins, r_max = means.shape[1] + 1, model.options["r_max"]
    wavelets = [
        np.kron(np.eye(2**level), np.repeat([1, -1], bins >> level + 1)) / (bins >> level)
        for level in range(bins.bit_length() - 1)
    ]
    haar = np.concatenate(wavelets)

    def classify(markers: np.ndarray) -> int:
        radii = np.linalg.norm(markers - markers.mean(axis=0), axis=1)
        counts = np.bincount(np.minimum(radii * (bins / r_max), bins - 1).astype(int), None, bins)
        deviations = np.abs(haar @ counts - means)
        distances = np.where((deviations <= thresholds).all(axis=1), deviations.sum(axis=1), np.inf)
        nearest = distances.argmin()
        return nearest + 1 if distances[nearest] < np.inf else 0

    return classify


def floor(feed: str, out: socket.socket) -> None:
    """The transport alone: a blocking receive and a send."""
    frames, answer = zmq.Context().socket(zmq.SUB), encode("/mocap/1/frame", 0, 0, 0.0)
    frames.subscribe(b"")
    frames.connect(feed)
    while True:
        frames.recv()
        out.send(answer)


async def plain(feed: str, out: socket.socket, model: Model) -> None:
    """The service as it would first be written."""
    frames, classify = zmq.asyncio.Context().socket(zmq.SUB), numpy_paper(model)
    frames.subscribe(b"")
    frames.connect(feed)
    while True:
        message = msgpack.unpackb(await frames.recv())
        pose = classify(np.frombuffer(message["markers"], "<f4").reshape(-1, 3))
        builder = OscMessageBuilder("/mocap/1/frame")
        for argument in (message["frame"], int(pose), 1.0):
            builder.add_arg(argument)
        out.send(builder.build().dgram)


if __name__ == "__main__":
    kind, endpoint, port, model_path = sys.argv[1:]
    with socket.socket(type=socket.SOCK_DGRAM) as sending:
        sending.connect(("127.0.0.1", int(port)))
        if kind == "floor":
            floor(endpoint, sending)
        asyncio.run(plain(endpoint, sending, load_model(model_path)))
