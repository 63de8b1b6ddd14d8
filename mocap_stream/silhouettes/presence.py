"""Whether a mask on the feed shows anyone. Importing this needs no OpenCV."""

import functools
import logging
from collections.abc import Callable

from mocap_stream.errors import MocapError

log = logging.getLogger(__name__)


def shows_body(png: bytes) -> bool:
    return _decoder()(png) is not None


@functools.cache
def _decoder() -> Callable[[bytes], object]:
    try:
        from mocap_stream.silhouettes.masks import decode
    except MocapError as error:  # a stray mask must not stop a service that works on markers
        log.warning("Ignoring masks: %s", error)
        return lambda png: None
    return decode
