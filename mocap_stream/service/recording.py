"""`serve --record`: every frame of the feed, with the settings and the operator's controls."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from mocap_stream.errors import RecordingError
from mocap_stream.frames import Frame
from mocap_stream.osc.message import Argument
from mocap_stream.recordings.session import Recorder
from mocap_stream.service.service import Service

log = logging.getLogger(__name__)


@contextmanager
def recording(service: Service, path: Path, overwrite: bool) -> Iterator[None]:
    """If the disk fails, the show goes on, and the service ends with that error."""
    settings = msgspec.to_builtins(service.config)
    with Recorder(path, overwrite=overwrite, settings=settings) as recorder:

        def add(frame: Frame) -> None:
            recorder.add(frame)
            if recorder.failure:
                service.health.complain("recording", recorder.failure)

        def note(address: str, arguments: list[Argument]) -> None:
            recorder.note("control", address=address, arguments=arguments)

        service.frame_watchers.append(add)
        service.commands.watchers.append(note)
        yield
    if recorder.failure:
        raise RecordingError(recorder.failure)
    log.info("%s", recorder.summary())
