import pytest

from mocap_stream.bridges.target import split_host
from mocap_stream.errors import ConfigError


@pytest.mark.parametrize(
    ("text", "expected"),
    [("lab-pc", ("lab-pc", 801)), (" 127.0.0.1:8802 ", ("127.0.0.1", 8802))],
)
def test_the_port_is_optional(text, expected):
    assert split_host(text, 801) == expected


@pytest.mark.parametrize(
    "text", ["", ":801", "pc:x", "pc:0", "pc:70000", "tcp://pc:801", "[::1]", "a..b", "my pc"]
)
def test_what_is_no_host_is_refused(text):
    with pytest.raises(ConfigError, match="HOST:PORT"):
        split_host(text, 801)
