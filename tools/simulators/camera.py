"""What a camera would make of a figure: ragged masks, and videos of a room with someone in it."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from mocap_stream.silhouettes.figure import joint_pixels, render

WIDTH, HEIGHT = 640, 480


def photographed(joints, girth=1.0, pixels_per_metre=170.0, across=0.5) -> np.ndarray:
    """The figure's mask in a whole picture, with its pelvis `across` the width."""
    figure = render(joints, 0, girth, pixels_per_metre)
    x, y = joint_pixels(joints, 0, girth, pixels_per_metre)[0]
    pelvis_row = HEIGHT - 25 - joints[0, 2] * pixels_per_metre
    move = np.array([[1, 0, round(across * WIDTH - x)], [0, 1, round(pelvis_row - y)]], float)
    return cv2.warpAffine(figure, move, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST)


def ragged(mask: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The edge moved in and out by a pixel or two, in bumps a few pixels long."""
    x, y, width, height = cv2.boundingRect(mask)
    result = mask.copy()
    body = result[max(0, y - 6) : y + height + 6, max(0, x - 6) : x + width + 6]
    bumps = random.normal(0, 60, [side // 5 + 1 for side in body.shape]).astype(np.float32)
    noise = cv2.resize(bumps, body.shape[::-1]).clip(-110, 110)
    body[:] = 255 * (cv2.GaussianBlur(body, (0, 0), 2.5) + noise > 127)
    return result


def room(seed=0) -> np.ndarray:
    """A pale wall with furniture."""
    random = np.random.default_rng(seed)
    picture = np.full((HEIGHT, WIDTH, 3), (170, 180, 185), np.uint8)
    for corner in random.integers(0, (WIDTH, HEIGHT), (14, 2)):
        far = corner + random.integers(30, 160, 2)
        cv2.rectangle(picture, corner.tolist(), far.tolist(), random.uniform(120, 220, 3), -1)
    return picture


def film(path: Path, masks: Iterable[np.ndarray], rate=30.0) -> None:
    """An MPEG-4 video of someone in dark clothes, with a camera's noise."""
    random, empty = np.random.default_rng(0), room()
    grains = random.integers(0, 9, (7, *empty.shape), np.uint8)
    clothes = np.full_like(empty, (60, 45, 110))
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, (WIDTH, HEIGHT))
    for number, mask in enumerate(masks):
        video.write(cv2.add(cv2.copyTo(clothes, mask, empty.copy()), grains[number % len(grains)]))
    video.release()
