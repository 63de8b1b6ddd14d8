"""UDP ports, written as HOST:PORT."""

import re
import socket
from typing import Any, NamedTuple

from mocap_stream.errors import ConfigError, NetworkError

DEFAULT_OUTPUT = "127.0.0.1:9000"
DEFAULT_CONTROL = "127.0.0.1:9001"

_HOST_AND_PORT = re.compile(r"(?:(?:\[([0-9a-f:.%\w]+)\]|([\w.-]{1,253}))?:)?([0-9]{1,5})")


class Port(NamedTuple):
    host: str
    number: int

    @classmethod
    def parse(cls, text: str) -> "Port":
        """A number alone is a port of this computer."""
        parts = _HOST_AND_PORT.fullmatch(text.strip().lower())
        if not parts or not 0 < int(parts[3]) < 2**16:
            raise ConfigError(f"{text!r} is no address: write HOST:PORT, as in {DEFAULT_OUTPUT}")
        host = parts[1] or parts[2] or "localhost"
        return cls("127.0.0.1" if host == "localhost" else host, int(parts[3]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.number}" if ":" in self.host else f"{self.host}:{self.number}"

    def resolve(self) -> tuple[socket.AddressFamily, Any]:
        """May wait for a name server. IPv4 comes first: most OSC software listens on it alone."""
        try:
            found = socket.getaddrinfo(self.host, self.number, type=socket.SOCK_DGRAM)
        except UnicodeError:
            raise OSError(0, "that is no host name") from None
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        return family, address


def listen(port: Port, option: str) -> socket.socket:
    """A bound socket. `option` is how a user would choose another port."""
    listener = None
    try:
        family, address = port.resolve()
        listener = socket.socket(family, socket.SOCK_DGRAM)
        listener.bind(address)
    except OSError as error:
        if listener:
            listener.close()
        raise NetworkError(
            f"cannot listen on {port}: {error.strerror}. "
            f"Stop the program that uses it, or choose another {option}"
        ) from None
    return listener
