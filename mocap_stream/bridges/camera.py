"""A webcam or a video file as frames of masks."""

import itertools
import logging
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from mocap_stream.errors import MocapError, RecordingError
from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.silhouettes.background import Background, middle, working_size
from mocap_stream.silhouettes.masks import encode
from mocap_stream.silhouettes.opencv import Image, cv2
from mocap_stream.silhouettes.room import empty_room

log = logging.getLogger(__name__)

_ROOM_PICTURES = 25
_USUAL_RATE = 30.0
_WORTH_SEEKING = 40
"""Frames. For a shorter way it is quicker to decode them all."""
_RETRY_SECONDS = 1.0


class Video:
    """A file's masks. Each pass gives the same frames."""

    def __init__(self, path: Path, background: Path | None = None) -> None:
        self._path = path
        with closing(_Capture(path)) as video:
            pictures = list(itertools.islice(video.spread(), 1 if background else _ROOM_PICTURES))
            self.rate = video.rate
        if not pictures:
            raise RecordingError(f"{path} is damaged, or is not a video: save it as MP4")
        self._room = _read_room(background, pictures[0]) if background else empty_room(pictures)

    def __iter__(self) -> Iterator[Frame]:
        background, seconds, anyone = Background(self._room), -1 / self.rate, False
        with closing(_Capture(self._path)) as video:
            for number, picture in enumerate(video):
                # Phones vary their frame rate, and some files have no time stamps.
                stamp = video.seconds
                seconds = stamp if stamp > seconds else seconds + 1 / self.rate
                mask = background.separate(picture)
                anyone = anyone or bool(mask.any())
                yield Frame(number, seconds, NO_MARKERS, encode(mask), "camera")
        if not anyone:
            log.warning("Nobody stood out from the room. Give a picture of it with --background.")


def watch(device: int | str, background: Path | None = None, wait: float = 0) -> Iterator[Frame]:
    """A camera's masks, without end. If it is unplugged, they resume when it is back."""
    camera = _Capture(device)
    try:
        first = next(iter(camera), None)
        if first is None:
            raise MocapError(
                f"camera {device} gives no picture: check its number, that no other program "
                "has it, and that this one may use it"
            )
        room = _read_room(background, first) if background else _learn_room(camera, first, wait)
        separator, numbers, start = Background(room), itertools.count(), time.perf_counter()
        while True:
            for picture in camera:
                seconds = time.perf_counter() - start
                mask = encode(separator.separate(picture))
                yield Frame(next(numbers), seconds, NO_MARKERS, mask, "camera")
            log.warning("Camera %s has stopped. Waiting for it.", device)
            while next(iter(camera), None) is None:
                camera.close()
                time.sleep(_RETRY_SECONDS)
                camera = _Capture(device)
            log.info("Camera %s is back.", device)
    finally:
        camera.close()


def _learn_room(camera: "_Capture", first: Image, wait: float) -> Image:
    if wait:
        log.info("Step out of the picture: the empty room is learned in %g s.", wait)
    deadline = time.perf_counter() + wait
    later = itertools.dropwhile(lambda _: time.perf_counter() < deadline, camera)
    pictures = list(itertools.islice(later, _ROOM_PICTURES)) or [first]
    log.info("Learned the room. Step in.")
    return middle(np.array(pictures))


def _read_room(path: Path, like: Image) -> Image:
    data = np.frombuffer(path.read_bytes(), np.uint8)
    room = cv2.imdecode(data, cv2.IMREAD_COLOR) if len(data) else None
    if room is None:
        raise MocapError(f"{path} is damaged, or is not an image: save it as PNG")
    if abs(room.shape[0] / room.shape[1] - like.shape[0] / like.shape[1]) > 0.02:
        raise MocapError(f"{path} has another shape than the camera's picture: take it with that")
    return cv2.resize(working_size(room), like.shape[1::-1], interpolation=cv2.INTER_AREA)


class _Capture:
    """Pictures at the working size, until the source ends or fails."""

    def __init__(self, source: Path | int | str) -> None:
        self._capture = cv2.VideoCapture(source if isinstance(source, int) else str(source))
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # a queued picture is a late cue
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if 0 < rate < 10_000 else _USUAL_RATE

    @property
    def seconds(self) -> float:
        return self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000

    def __iter__(self) -> Iterator[Image]:
        while (picture := self._capture.read()[1]) is not None:
            yield working_size(picture)

    def spread(self) -> Iterator[Image]:
        """Pictures from all over a file, the first among them."""
        frames = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        step = max(1, (frames - 1) // (_ROOM_PICTURES - 1)) if frames > 0 else round(self.rate)
        for number, picture in enumerate(self, 1):
            yield picture
            if step > _WORTH_SEEKING and frames > 0:
                self._capture.set(cv2.CAP_PROP_POS_FRAMES, number * step)
            else:
                for _ in range(step - 1):
                    self._capture.grab()

    def close(self) -> None:
        self._capture.release()
