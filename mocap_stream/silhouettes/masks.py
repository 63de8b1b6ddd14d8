"""From a mask, as a file or as PNG bytes on the feed, to the one body that it shows."""

import functools
import logging
from contextlib import suppress
from pathlib import Path

import numpy as np

from mocap_stream.errors import MessageError, MocapError
from mocap_stream.silhouettes.opencv import Image, cv2
from mocap_stream.silhouettes.png import SIGNATURE, pixels_only

log = logging.getLogger(__name__)

Silhouette = Image
"""One body, 255 on 0, cropped to it, and at most `LONGEST_SIDE` pixels either way."""

LONGEST_SIDE = 192
MAX_FEED_BYTES = 2**24
"""Decoded: enough for 4K in grey, or full HD in colour."""
MAX_FILE_BYTES = 2**29
_JPEG = b"\xff\xd8"
_FEWEST_PIXELS = 30
_WIDEST_CUT = 0.08
"""A piece this near to the body, as a share of its longest side, is a limb that was cut off."""
_SPECK = 0.004
"""Pieces and holes under this share of the body's area are noise."""


@functools.lru_cache(maxsize=2)  # presence, recognition and retrieval all ask for the same frame
def decode(png: bytes) -> Silhouette | None:
    """The body in a mask from the feed; None if it is blank or unreadable."""
    if not png:
        return None
    try:
        return isolate(_tones(pixels_only(png, MAX_FEED_BYTES)))
    except MessageError as error:
        _warn_once(str(error))
        return None


def encode(mask: Image) -> bytes:
    return cv2.imencode(".png", mask, [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes()


def read_mask(path: Path) -> Silhouette | None:
    """The body in an image file; None if it is blank."""
    data = path.read_bytes()
    try:
        if data.startswith(SIGNATURE):
            data = pixels_only(data, MAX_FILE_BYTES)
        return isolate(_tones(data))
    except MessageError as error:
        raise MocapError(f"{path} {error}") from None


def isolate(grey: Image) -> Silhouette | None:
    """The largest shape in a two-tone image. The tone of most of the border is the ground."""
    darkest, lightest, _, _ = cv2.minMaxLoc(grey)
    if not darkest < lightest:
        return None
    middle = (darkest + lightest) / 2
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    on_light = 2 * np.count_nonzero(border > middle) > len(border)
    mask = (grey <= middle if on_light else grey > middle).view(np.uint8)
    mask *= 255
    return largest_body(mask)


def largest_body(mask: Image) -> Silhouette | None:
    mask = crop(mask)
    if not mask.size:
        return None
    small = _shrink(mask)
    body = keep_largest(small)
    x, y, width, height = cv2.boundingRect(body)
    scale = max(mask.shape) / max(small.shape)
    if scale > 1 and 0 < max(width, height) < 0.7 * LONGEST_SIDE:
        # Stray marks made the crop wide and the body coarse: look again, closer.
        top, left = (max(0, int((start - 3) * scale)) for start in (y, x))
        bottom, right = (int((end + 3) * scale) for end in (y + height, x + width))
        return largest_body(mask[top:bottom, left:right])
    return body[y : y + height, x : x + width] if cv2.countNonZero(body) >= _FEWEST_PIXELS else None


def keep_largest(mask: Image) -> Image:
    """The largest shape and the pieces close to it, without specks or pinholes."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    kept = np.zeros_like(mask)
    if not outlines:
        return kept
    areas = np.array([cv2.contourArea(outline) for outline in outlines])
    main = outlines[int(areas.argmax())]
    reach = _WIDEST_CUT * max(cv2.boundingRect(main)[2:])
    pieces = [outlines[i] for i in np.flatnonzero(areas >= max(_SPECK * areas.max(), 1)).tolist()]
    near = [piece for piece in pieces if piece is main or _is_near(piece, main, reach)]
    cv2.drawContours(kept, near, -1, (255,), cv2.FILLED)
    return kept


def crop(mask: Image) -> Image:
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width]


def _is_near(piece: Image, main: Image, reach: float) -> bool:
    points = piece[:: 1 + len(piece) // 24, 0].tolist()
    return any(cv2.pointPolygonTest(main, point, True) >= -reach for point in points)


def _shrink(mask: Image) -> Image:
    scale = LONGEST_SIDE / max(mask.shape)
    if scale >= 1:
        return mask
    size = [max(1, round(side * scale)) for side in mask.shape[::-1]]
    # Area averaging reads every pixel slowly, and a blur over one step's width does as well.
    step = min(round(1 / scale) | 1, 99)
    smooth = cv2.blur(mask, (step, step), borderType=cv2.BORDER_CONSTANT)
    return cv2.threshold(cv2.resize(smooth, size), 127, 255, cv2.THRESH_BINARY)[1]


def _tones(data: bytes) -> Image:
    """An image in grey, or a cut-out's opacity."""
    # Unchanged, a phone's JPEG would not be turned upright.
    flags = cv2.IMREAD_GRAYSCALE if data.startswith(_JPEG) else cv2.IMREAD_UNCHANGED
    with suppress(cv2.error):
        if (image := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is not None:
            if image.ndim == 2:
                return image
            if image.shape[2] == 4 and not image[..., 3].all():
                return np.ascontiguousarray(image[..., 3])
            return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    raise MessageError("is damaged, or is not an image: save it as PNG")


@functools.cache
def _warn_once(problem: str) -> None:
    log.warning("A mask %s. Such masks count as empty.", problem)
