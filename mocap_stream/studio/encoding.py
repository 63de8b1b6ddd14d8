"""JSON for the page: points as a flat list of whole millimetres, masks as base64."""

import msgspec
import numpy as np

from mocap_stream.frames import Markers, visible

_FARTHEST = 1e4


def _millimetres(points: Markers) -> list[int]:
    near = np.clip(visible(points), -_FARTHEST, _FARTHEST)
    flat: list[int] = np.rint(near * 1000).astype(int).ravel().tolist()
    return flat


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else _millimetres(np.asarray(value))


to_json = msgspec.json.Encoder(enc_hook=_plain).encode
