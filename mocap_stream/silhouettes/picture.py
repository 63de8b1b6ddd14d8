"""A contact sheet: each query beside its matches."""

from collections.abc import Sequence

import numpy as np

from mocap_stream.silhouettes import figure
from mocap_stream.silhouettes.library import Library
from mocap_stream.silhouettes.masks import Silhouette
from mocap_stream.silhouettes.opencv import Image, cv2
from mocap_stream.silhouettes.search import Match
from mocap_stream.silhouettes.skeleton import BONES, JOINTS, Joints

_TILE = 200
_CAPTION = 36
_INK, _BODY, _LEFT, _RIGHT = (40, 40, 40), (205, 205, 205), (190, 110, 0), (0, 110, 230)


def contact_sheet(
    library: Library, rows: Sequence[tuple[str, Silhouette | None, Sequence[Match]]]
) -> bytes:
    """A PNG with a row for each named query. Left limbs are blue, right limbs orange."""
    columns = 1 + max(len(matches) for _, _, matches in rows)
    sheet = np.full((len(rows), _TILE + _CAPTION, columns, _TILE, 3), 255, np.uint8)
    for row, (name, silhouette, matches) in enumerate(rows):
        verdict = "empty" if silhouette is None else "" if matches else "none"
        sheet[row, :, 0] = _tile(silhouette, _INK, name[-24:], verdict)
        for column, match in enumerate(matches, 1):
            source, frame = library.origin(match.figure)
            details = f"view {library.view(match.figure):g}, distance {match.distance:.2f}"
            drawn = _with_bones(library.joints(match.figure), library.elevation)
            sheet[row, :, column] = _tile(drawn, None, f"{source[-16:]} frame {frame}", details)
    return cv2.imencode(".png", sheet.reshape(-1, columns * _TILE, 3))[1].tobytes()


def _with_bones(joints: Joints, elevation: float) -> Image:
    mask = figure.render(joints, elevation)
    drawn = _painted(mask, _BODY)
    at = figure.joint_pixels(joints, elevation).round().astype(int).tolist()
    for start, end in BONES:
        colour = {"left": _LEFT, "right": _RIGHT}.get(JOINTS[end].partition("_")[0], _INK)
        cv2.line(drawn, at[start], at[end], colour, 2, cv2.LINE_AA)
    return drawn


def _painted(mask: Image, colour: tuple[int, int, int]) -> Image:
    return np.where(mask[..., None] > 0, colour, 255).astype(np.uint8)


def _tile(image: Image | None, colour: tuple[int, int, int] | None, *captions: str) -> Image:
    tile = np.full((_TILE + _CAPTION, _TILE, 3), 255, np.uint8)
    if image is not None:
        scale = 0.9 * _TILE / max(image.shape[:2])
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        top, left = (_TILE - height) // 2, (_TILE - width) // 2
        painted = _painted(image, colour) if colour else image
        tile[top : top + height, left : left + width] = cv2.resize(painted, (width, height))
    for line, text in enumerate(captions):
        place = (6, _TILE + 10 + 16 * line)
        cv2.putText(tile, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.42, _INK, 1, cv2.LINE_AA)
    return tile
