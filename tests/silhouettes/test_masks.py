import struct
import tracemalloc
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap_stream.errors import MessageError, MocapError
from mocap_stream.silhouettes.masks import decode, encode, isolate, read_mask
from mocap_stream.silhouettes.png import pixels_only
from mocap_stream.silhouettes.presence import shows_body
from tests.silhouettes.figures import pose
from tools.simulators.camera import photographed

MASK = photographed(pose(left_arm=90))
PNG = encode(MASK)


def overlap(one, other):
    other = cv2.resize(other, one.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return np.count_nonzero(one & other) / np.count_nonzero(one | other)


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def claiming(width, height):
    return PNG[:8] + chunk(b"IHDR", struct.pack(">II", width, height) + PNG[24:29]) + PNG[33:]


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("dark on light.png", ~MASK),
        ("ones.png", MASK // 255),
        ("deep.png", MASK.astype(np.uint16) * 200),
        ("green.png", np.dstack([0 * MASK, MASK, 0 * MASK])),
        ("cut-out.png", np.dstack([0 * MASK] * 3 + [MASK])),
        ("cut-out.webp", np.dstack([0 * MASK] * 3 + [MASK])),
        ("cut-out.tiff", np.dstack([0 * MASK] * 3 + [MASK])),
        ("opaque.png", np.dstack([MASK] * 3 + [MASK | 255])),
        ("lossy.jpg", MASK),
        ("plié.bmp", MASK),
        ("large.png", cv2.resize(MASK, None, fx=6, fy=6)),
        ("tight.png", isolate(MASK)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mask_reads_the_same_however_it_was_saved(tmp_path, name, image):
    path = tmp_path / name
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    assert overlap(read_mask(path), decode(PNG)) > 0.93


def test_specks_pinholes_and_a_bystander_are_dropped():
    messy = MASK.copy()
    messy[5:8, 5:8] = messy[-4:, -4:] = messy[100:220, 560:590] = 255
    messy[250:254, 318:322] = 0
    assert overlap(isolate(messy), isolate(MASK)) > 0.93


def test_a_limb_cut_off_by_a_sleeve_is_kept():
    cut = MASK.copy()
    cut[:, 395:403] = 0
    assert isolate(cut).shape == isolate(MASK).shape


@pytest.mark.parametrize(
    "png",
    [b"", b"junk", PNG[:200], encode(0 * MASK), encode(MASK | 255), claiming(0, 0)],
    ids=["no bytes", "junk", "cut short", "black", "white", "no size"],
)
def test_a_blank_or_broken_mask_shows_nobody(png):
    assert not shows_body(png)


def test_a_huge_mask_is_refused_before_it_is_decoded(caplog):
    png = encode(np.zeros((6000, 6000), np.uint8))
    tracemalloc.start()
    try:
        assert decode(png) is None
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()
    assert "scale it down" in caplog.text


def test_only_sound_pixel_chunks_reach_the_decoder():
    comment = chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(10**6)))
    assert pixels_only(PNG[:33] + comment + PNG[33:], 2**24) == PNG
    for png in (
        PNG[:33] + b"\x7f\xff\xff\xf0tEXt" + PNG[33:],
        PNG[:33] + chunk(b"IDAT", zlib.compress(bytes(10**7))) + PNG[-12:],
        claiming(900_000, 1),
    ):
        with pytest.raises(MessageError):
            pixels_only(png, 2**24)


@given(st.integers(0, len(PNG) - 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_mask_never_raises(place, junk):
    body = decode(PNG[:place] + junk + PNG[place + len(junk) :])
    assert body is None or body.any()


def test_a_file_that_is_no_image_is_named(tmp_path):
    (tmp_path / "notes.png").write_text("hello")
    with pytest.raises(MocapError, match=r"notes\.png is damaged, or is not an image"):
        read_mask(tmp_path / "notes.png")
