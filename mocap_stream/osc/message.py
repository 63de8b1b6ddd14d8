"""OSC on the wire. We send only `i`, `f` and `s`, in plain messages: every receiver reads those."""

import re
import struct
from collections.abc import Iterator
from functools import lru_cache

from pythonosc.osc_message import OscMessage, ParseError

from mocap_stream.errors import MessageError

Argument = int | float | str
Message = tuple[str, list[object]]

MAX_INT = 2**31 - 1
_MAX_FLOAT = 3.4e38
_BUNDLE = b"#bundle\0"
_BUNDLE_HEADER_BYTES = 16
_SIZE = struct.Struct(">I")
# python-osc logs every type that it does not know, which a flood could use to fill the log.
_KNOWN_TYPES = re.compile(rb"/[^\0]*\0{1,4}(,[ihfdsbrmtTFN\[\]]*\0|\Z)")


@lru_cache(maxsize=4096)
def header(address: str, types: str) -> bytes:
    """All of a message but its arguments."""
    return _text(address) + _text(f",{types}")


def encode(address: str, *arguments: Argument) -> bytes:
    types, body = "", b""
    for argument in arguments:
        if isinstance(argument, str):
            types += "s"
            body += _text(argument)
        elif isinstance(argument, int):
            types += "i"
            body += struct.pack(">i", min(argument, MAX_INT))
        else:
            types += "f"
            body += struct.pack(">f", max(min(argument, _MAX_FLOAT), -_MAX_FLOAT))
    return header(address, types) + body


def decode(datagram: bytes) -> list[Message]:
    """The message in a datagram, or those of a bundle. A bundle's time is ignored."""
    messages: list[Message] = []
    for part in _unbundle(datagram):
        if not _KNOWN_TYPES.match(part):
            raise MessageError("not an OSC message")
        try:
            message = OscMessage(part)
        except (ParseError, ValueError, OverflowError):
            raise MessageError("a damaged OSC message") from None
        messages.append((message.address, message.params))
    return messages


def as_line(message: Message) -> str:
    """For a terminal, which a stranger's control characters must not reach."""
    address, arguments = message
    return " ".join(map(_as_word, [address, *arguments]))


def _as_word(argument: object) -> str:
    if isinstance(argument, float):
        return f"{argument:.3f}"
    return argument if isinstance(argument, str) and argument.isprintable() else repr(argument)


def _unbundle(datagram: bytes) -> Iterator[bytes]:
    """In place of python-osc's bundle reader, which loops for ever on a negative size."""
    if not datagram.startswith(_BUNDLE):
        yield datagram
        return
    position = _BUNDLE_HEADER_BYTES
    while position + _SIZE.size <= len(datagram):
        (size,) = _SIZE.unpack_from(datagram, position)
        position += _SIZE.size
        if datagram.startswith(_BUNDLE, position):
            position += _BUNDLE_HEADER_BYTES  # an inner bundle's parts follow in the same form
        else:
            yield datagram[position : position + size]
            position += size


def _text(text: str) -> bytes:
    data = text.encode(errors="replace").replace(b"\0", b"")
    return data + bytes(4 - len(data) % 4)
