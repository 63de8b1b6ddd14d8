"""The records that the kernels work on. Clouds are stored as rows of x, y and z, for SIMD."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Record = Any
Records = NDArray[Any]
Cloud = NDArray[np.float32]
Keyframes = NDArray[np.float32]
"""Keyframe x (x, y, z, weight, strictness) x marker. Markers keep their column along a path."""
WEIGHT, STRICTNESS, ROWS = 3, 4, 5

MAX_POINTS = 256
"""Of one body. A point's index has to fit in one byte: see `pairing`."""
BINS = 8
DETAILS = 3 * (BINS - 1)


def _record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


_CLOUD = (np.float32, (3, MAX_POINTS))
_FLOATS = (np.float32, (MAX_POINTS,))
_INTS = (np.int32, (MAX_POINTS,))

PATH = _record(
    pose=np.int32,  # from 1, in the model's order; 0 for a shape that is known to be no pose
    first=np.int32,  # keyframe
    last=np.int32,
    markers=np.int32,
    tolerance=np.float32,  # metres off the path at which the pose is no longer accepted
    slack=np.float32,  # and the same for progress still to go
    handicap=np.float32,  # how many times closer than a pose it must fit to overrule that pose
    sure=np.float32,  # the deviation within which the pose may be cued
    bulk_tolerance=np.float32,  # metres for the typical marker, however much leeway there is
    on_the_way=np.bool_,  # the pose lies on the way into another, as standing does for most
)

START = _record(
    path=np.int32,
    place=np.float32,  # the keyframe at which a new fit begins
    in_pose=np.bool_,  # rather than on the way to it
)

FIT = _record(
    path=np.int32,  # -1 in a free slot
    pose=np.int32,
    place=np.float32,  # along the path, in keyframes
    cos=np.float32,  # of the yaw, times the scale
    sin=np.float32,
    x=np.float32,
    y=np.float32,
    scale=np.float32,  # as it was when the fit was at its closest
    closest=np.float32,
    progress=np.float32,
    metres=np.float32,  # off the path
    distance=np.float32,  # the same in tolerances, with leeway where demonstrations differ
    short=np.float32,  # of the pose or past it, in slacks
    deviation=np.float32,  # from the pose, off and along the path together; accepted below 1
    rank=np.float32,  # what fits are compared by: lower is better
    blind=np.bool_,  # the markers that make the pose are hidden
)

BODY = _record(
    time=np.float64,
    count=np.int32,
    is_new=np.bool_,  # the frame does not continue the last one
    nearest=np.float32,  # the metres of the closest fit
    match_time=np.float64,
    frames=np.int64,  # since the last such break
    points=_CLOUD,  # from low to high, without strays
    proven=(np.uint8, (MAX_POINTS,)),  # not a ghost
    x=np.float32,
    y=np.float32,
    size=np.float32,
    histograms=(np.float64, (3, BINS)),
    haar=(np.float64, (3, BINS)),
    details=(np.float64, (DETAILS,)),
    # How the points move.
    trail_count=np.int32,
    trails=(np.float32, (2, MAX_POINTS, 13)),  # this frame's and the last's, in turn
    turn=np.int32,
    pace=np.float32,
    top_pace=np.float32,
    drift=np.float32,
    # Room for the kernels to work in.
    seen=_CLOUD,
    placed=_CLOUD,
    paired=_CLOUD,
    trust=_FLOATS,
    pull=_FLOATS,
    partner=_INTS,
    closest=_INTS,
    keys=_INTS,
    claims=_INTS,
    left=_CLOUD,
    right=_CLOUD,
    left_index=_INTS,
    right_index=_INTS,
)
