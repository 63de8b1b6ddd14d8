from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage

from mocap_stream.errors import MessageError
from mocap_stream.osc.message import as_line, decode, encode

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"))
ARGUMENT = st.integers(-(2**31), 2**31 - 1) | st.floats(-(2**99), 2**99, width=32) | TEXT


def test_the_bytes_on_the_wire():
    assert encode("/a", 1, 0.5, "four") == b"/a\0\0,ifs\0\0\0\0\0\0\0\1\x3f\0\0\0four\0\0\0\0"


@given(st.lists(ARGUMENT, max_size=5))
def test_python_osc_reads_what_is_encoded(arguments):
    assert OscMessage(encode("/a", *arguments)).params == arguments


def test_bundles_are_opened_in_order():
    inner, outer = OscBundleBuilder(IMMEDIATELY), OscBundleBuilder(IMMEDIATELY)
    inner.add_content(OscMessage(encode("/a", 1)))
    outer.add_content(inner.build())
    outer.add_content(OscMessage(encode("/b")))
    assert decode(outer.build().dgram) == [("/a", [1]), ("/b", [])]


@pytest.mark.parametrize(
    "datagram", [b"", b"mute 1;", b"/a\0\0,i\0\0", b"#bundle\0" + bytes(8) + b"\xff\xff\xff\xfc"]
)
def test_a_damaged_datagram_is_refused(datagram):
    with pytest.raises(MessageError):
        decode(datagram)


@given(st.sampled_from([b"/", b"/a\0\0,sb\0", b"/a\0\0,[t]\0\0\0\0", b"#bundle\0"]), st.binary())
def test_no_datagram_raises_anything_else(start, rest):
    with suppress(MessageError):
        assert all(address.startswith("/") for address, _ in decode(start + rest))


def test_a_line_keeps_control_characters_from_the_terminal():
    assert as_line(("/a", [1, 0.5, "plié", "\x1b[2J"])) == r"/a 1 0.500 plié '\x1b[2J'"
