"""Separating a person from the room in front of a fixed camera."""

import numpy as np

from mocap_stream.silhouettes.masks import keep_largest
from mocap_stream.silhouettes.opencv import Image, cv2

_LONGEST_SIDE = 512
CONTRAST = 16.0
"""The least difference in a colour, of 255, that is more than noise."""
_DEEPEST_SHADOW = 0.7
_SMALLEST_BODY = 0.004
"""As a share of the picture."""
_DIM = 0.35
"""Of the room's brightness."""
_DRIFT = 0.03
_UPKEEP_FRAMES = 5
_GHOST_EDGES = 2.5
"""Someone in plain clothes before a patterned wall can halve its edges, but no more."""
_DOT, DISC, MARGIN = (cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (n, n)) for n in (3, 5, 15))


def working_size(picture: Image) -> Image:
    """Halved until it is quick to work on. Averaging also removes most of a camera's noise."""
    while max(picture.shape[:2]) > _LONGEST_SIDE:
        height, width = (max(1, side // 2) for side in picture.shape[:2])
        picture = cv2.resize(picture, (width, height))
    return picture


class Background:
    """The empty room. It follows the light, but never where someone stands, however still."""

    def __init__(self, room: Image) -> None:
        self._room = room.astype(np.float32, order="C")
        self._frames = 0

    def separate(self, picture: Image) -> Image:
        """The largest person in the picture, 255 on 0."""
        if picture.shape != self._room.shape:  # a camera may come back in another mode
            picture = cv2.resize(picture, self._room.shape[1::-1])
        is_lit = not is_dim(picture, self._room)  # a blackout must not be learned as the room
        picture = exposed_like(picture, self._room)
        room = cv2.convertScaleAbs(self._room)
        difference = strongest(cv2.absdiff(picture, room))
        contrast = max(CONTRAST, 4 * float(middle(difference[::8, ::8].ravel())))
        changed = tidy(_over(difference, contrast))
        self._frames += 1
        if is_lit and self._frames % _UPKEEP_FRAMES == 0:
            self._keep_up(picture, room, changed)
        body = keep_largest(_without_shadows(changed, picture, room, contrast))
        return body if cv2.countNonZero(body) >= _SMALLEST_BODY * body.size else np.zeros_like(body)

    def _keep_up(self, picture: Image, room: Image, changed: Image) -> None:
        cv2.accumulateWeighted(
            picture, self._room, _DRIFT, cv2.bitwise_not(cv2.dilate(changed, MARGIN))
        )
        # What was there at the start and has gone leaves a ghost: its outline is an edge in the
        # remembered room, but not in the picture. A person's outline is the other way round.
        outlines, _ = cv2.findContours(changed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        then, now = edges(room), edges(picture)
        for outline in outlines:
            x, y = outline[:, 0].T
            if len(x) > 30 and np.median(then[y, x]) > _GHOST_EDGES * np.median(now[y, x]) + 4:
                ghost = cv2.drawContours(np.zeros_like(changed), [outline], 0, (255,), cv2.FILLED)
                cv2.accumulateWeighted(picture, self._room, 1.0, cv2.dilate(ghost, DISC))


def brightness(picture: Image) -> float:
    return float(picture[::12, ::12].mean())


def is_dim(picture: Image, room: Image) -> bool:
    return brightness(picture) < _DIM * brightness(room)


def exposed_like(picture: Image, room: Image) -> Image:
    """Undoes a webcam's automatic exposure and white balance."""
    ratios = (room[::12, ::12] + 4.0) / (picture[::12, ::12] + 4.0)
    gains = middle(ratios.reshape(-1, 3))
    return cv2.transform(picture, np.diag(gains))


def _without_shadows(changed: Image, picture: Image, room: Image, contrast: float) -> Image:
    """A shadow is the room's own colour, a little darker."""
    light, usual = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (picture, room))
    shade = cv2.max(cv2.divide(light, usual, scale=255), round(255 * _DEEPEST_SHADOW))
    shaded = cv2.multiply(room, cv2.merge([shade] * 3), scale=1 / 255)
    lit = _over(strongest(cv2.absdiff(picture, shaded)), contrast / 2)
    solid = tidy(changed & lit)
    # Grey clothes before a white wall pass for a shadow too, but no shadow outweighs its owner.
    return solid if 2 * cv2.countNonZero(solid) > cv2.countNonZero(changed) else changed


def middle(values: Image) -> Image:
    """The median along the first axis, in the values' own type."""
    median: Image = np.sort(values, axis=0)[len(values) // 2]
    return median


def _over(levels: Image, limit: float) -> Image:
    return cv2.threshold(levels, limit, 255, cv2.THRESH_BINARY)[1]


def tidy(mask: Image) -> Image:
    return cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, _DOT), cv2.MORPH_CLOSE, DISC)


def edges(picture: Image) -> Image:
    return strongest(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, DISC))


def strongest(colours: Image) -> Image:
    blue, green, red = cv2.split(colours)
    return cv2.max(cv2.max(blue, green), red)
