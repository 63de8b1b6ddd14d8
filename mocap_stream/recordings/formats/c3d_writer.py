"""Writing C3D. The library's writer holds every frame in memory, and stops at 255 labels."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np

from mocap_stream.recordings.formats.c3d import BLOCK, MAX_WORD, OUR_SOFTWARE
from mocap_stream.recordings.grid import Grid

_INTEL = 84
_MAX_LABEL_BYTES = 48
_LABELS_IN_ONE = 255


def encode(grid: Grid) -> Iterator[bytes]:
    """Floating-point millimetres, with Intel's byte order."""
    blocks = -(-len(_parameters(grid, 0)) // BLOCK)
    last = min(grid.length, MAX_WORD)
    header = (2, 0x50, len(grid.names), 0, 1, last, 0, -1.0, 2 + blocks, 0, grid.rate)
    yield struct.pack("<2B5Hf2Hf", *header).ljust(BLOCK, b"\0")
    yield _parameters(grid, blocks).ljust(blocks * BLOCK, b"\0")
    for block in grid.blocks():
        words = np.zeros((*block.shape[:2], 4), "<f4")
        words[..., :3] = block
        words[np.isnan(block[..., 0])] = (0, 0, 0, -1)
        yield words.tobytes()
    yield bytes(-16 * len(grid.names) * grid.length % BLOCK)


def _parameters(grid: Grid, blocks: int) -> bytes:
    groups = {
        "POINT": {
            "USED": _word(len(grid.names)),
            "FRAMES": _word(min(grid.length, MAX_WORD)),
            **({"LONG_FRAMES": _float(grid.length)} if grid.length >= MAX_WORD else {}),
            "DATA_START": _word(2 + blocks),
            "SCALE": _float(-1),
            "RATE": _float(grid.rate),
            "UNITS": _text("mm"),
            "X_SCREEN": _text("+X"),
            "Y_SCREEN": _text(f"+{grid.up.upper()}"),
            **_lists("LABELS", grid.names),
            **_lists("DESCRIPTIONS", [""] * len(grid.names)),
        },
        "ANALOG": {"USED": _word(0), "RATE": _float(0), "GEN_SCALE": _float(1)},
        "FORCE_PLATFORM": {"USED": _word(0)},
        "TRIAL": {"ACTUAL_START_FIELD": _words(1), "ACTUAL_END_FIELD": _words(grid.length)},
        "MANUFACTURER": {"SOFTWARE": _text(OUR_SOFTWARE)},
    }
    entries = [bytes([1, 0x50, blocks, _INTEL])]
    for number, (group, parameters) in enumerate(groups.items(), 1):
        entries.append(_entry(-number, group, b""))
        entries += (_entry(number, name, value) for name, value in parameters.items())
    return b"".join([*entries, bytes(4)])


def _entry(group: int, name: str, value: bytes) -> bytes:
    """Ends in an empty description."""
    return struct.pack(
        f"<bb{len(name)}sh{len(value)}sx", len(name), group, name.encode(), len(value) + 3, value
    )


def _word(value: int) -> bytes:
    return struct.pack("<bBH", 2, 0, value)


def _words(value: int) -> bytes:
    return struct.pack("<bBBI", 2, 1, 2, value)


def _float(value: float) -> bytes:
    return struct.pack("<bBf", 4, 0, value)


def _text(value: str) -> bytes:
    return struct.pack("<bBB", -1, 1, len(value)) + value.encode()


def _lists(name: str, texts: Sequence[str]) -> dict[str, bytes]:
    lists = {}
    for part, first in enumerate(range(0, len(texts), _LABELS_IN_ONE), 1):
        cut = (text.encode()[:_MAX_LABEL_BYTES] for text in texts[first : first + _LABELS_IN_ONE])
        entries = [entry.decode(errors="ignore").encode() or b" " for entry in cut]
        size = max(map(len, entries))
        padded = b"".join(entry.ljust(size) for entry in entries)
        shape = struct.pack("<b3B", -1, 2, size, len(entries))
        lists[f"{name}{part}" if part > 1 else name] = shape + padded
    return lists
