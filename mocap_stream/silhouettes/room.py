"""Piecing the empty room together from pictures that may all show a person somewhere.

A median would keep whoever mostly stands in one place, as people do for an exercise.
"""

from collections.abc import Sequence

import numpy as np

from mocap_stream.silhouettes.background import (
    CONTRAST,
    DISC,
    MARGIN,
    brightness,
    edges,
    exposed_like,
    is_dim,
    middle,
    strongest,
    tidy,
)
from mocap_stream.silhouettes.opencv import Image, cv2

_DISAGREEMENT = np.uint8(5)
"""What a pixel that differs from the known room costs, where an edge across the seam costs 1."""
_COLOURS = 16**3


def empty_room(pictures: Sequence[Image]) -> Image:
    brightest = max(pictures, key=brightness)  # a video may fade in, or hold a blackout
    lit = [picture for picture in pictures if not is_dim(picture, brightest)]
    usual = sorted(lit, key=brightness)[len(lit) // 2]
    stack = np.array([exposed_like(picture, usual) for picture in lit])
    room = middle(stack)
    swing = np.max([strongest(cv2.blur(cv2.absdiff(each, room), (3, 3))) for each in stack], 0)
    moved = swing > max(1.5 * CONTRAST, 2 * np.quantile(swing, 0.1))
    unknown = cv2.morphologyEx(tidy(moved.view(np.uint8)), cv2.MORPH_CLOSE, MARGIN)
    x, y, width, height = cv2.boundingRect(cv2.dilate(unknown, MARGIN))
    if width:
        box = np.s_[y : y + height, x : x + width]
        stack = np.ascontiguousarray(stack[:, *box])
        _grow(room[box], unknown[box] > 0, stack)
        room[box] = _least_like_person(_least_like_person(room[box], stack), stack)
    return room


def _grow(room: Image, unknown: Image, stack: Image) -> None:
    """Fill inwards from what never changed, each rim from the picture that best continues it."""
    seams = np.array([edges(picture) > 2 * CONTRAST for picture in stack])
    differs = np.array([strongest(cv2.absdiff(picture, room)) > CONTRAST for picture in stack])
    differs &= ~unknown
    while (rim := unknown & (cv2.dilate((~unknown).view(np.uint8), DISC) > 0)).any():
        y, x = np.nonzero(rim)
        costs = differs * _DISAGREEMENT + (seams & rim)
        around = [cv2.boxFilter(cost, cv2.CV_16U, (31, 31), normalize=False) for cost in costs]
        room[y, x] = stack[np.argmin([each[y, x] for each in around], axis=0), y, x]
        differs[:, y, x] = np.abs(stack[:, y, x].astype(np.int16) - room[y, x]).max(2) > CONTRAST
        unknown[y, x] = False


def _least_like_person(room: Image, stack: Image) -> Image:
    """Learn the person's colours from a rough room, then take each spot where they are rarest."""
    changed = [strongest(cv2.absdiff(picture, room)) > 1.5 * CONTRAST for picture in stack]
    person = np.array([tidy(each.view(np.uint8)) > 0 for each in changed])
    levels = (stack >> 4).astype(np.uint16)
    colours = levels[..., 0] << 8 | levels[..., 1] << 4 | levels[..., 2]
    on_person = np.bincount(colours[person], minlength=_COLOURS)
    anywhere = np.bincount(colours[:, person.any(axis=0)].ravel(), minlength=_COLOURS)
    likeness = (on_person / (anywhere + 1)).astype(np.float32)
    costs = [cv2.blur(each, (15, 15)) for each in likeness[colours] + np.float32(0.1) * person]
    return np.take_along_axis(stack, np.argmin(costs, axis=0)[None, ..., None], axis=0)[0]  # type: ignore[no-any-return]
