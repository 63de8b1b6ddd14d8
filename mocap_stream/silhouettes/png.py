"""Checking a PNG before OpenCV sees it.

OpenCV allocates whatever length a damaged chunk claims, and unpacks comments of any size.
"""

import struct
import zlib

from mocap_stream.errors import MessageError

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_LONGEST_SIDE = 2**14
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_CHANNELS = {0: 1, 2: 3}
"""By colour type. The others may decode to four."""


def pixels_only(png: bytes, max_bytes: int) -> bytes:
    """The same image without its other chunks, if it is whole and decodes to at most so much."""
    try:
        chunks = _chunks(png, most=max_bytes // 2048)
        kind, width, height, depth, colour = struct.unpack_from(">4x4sIIBB", chunks[0])
        if kind != b"IHDR":
            raise ValueError
        size = width * height * _CHANNELS.get(colour, 4) * (2 if depth > 8 else 1)
        if size > max_bytes or max(width, height) > _LONGEST_SIDE:
            raise MessageError(
                f"unpacks to over {max_bytes >> 20} MiB, or is too long: scale it down"
            )
        stream = zlib.decompressobj()
        stream.decompress(
            b"".join(c[8:-4] for c in chunks if c[4:8] == b"IDAT"), size + 4 * height + 8
        )
        if not stream.eof:
            raise ValueError
    except (ValueError, struct.error, zlib.error):
        raise MessageError("is not a whole PNG image") from None
    return SIGNATURE + b"".join(chunks)


def _chunks(png: bytes, most: int) -> list[bytes]:
    chunks, start = [], len(SIGNATURE)
    for _ in range(most if png.startswith(SIGNATURE) else 0):
        length, kind = struct.unpack_from(">I4s", png, start)
        end = start + length + 12
        if kind in _PIXEL_CHUNKS:
            chunks.append(png[start:end])
            if struct.unpack_from(">I", png, end - 4) != (zlib.crc32(chunks[-1][4:-4]),):
                break
        if kind == b"IEND":
            return chunks
        start = end
    raise ValueError
