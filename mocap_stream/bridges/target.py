"""Where the capture system is."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from mocap_stream.errors import ConfigError


@dataclass(frozen=True)
class Target:
    """The fields after `port` are for the systems that send UDP. None leaves them to the system."""

    host: str
    port: int
    data_port: int | None = None
    group: str | None = None
    interface: str | None = None
    unicast: bool = False

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def split_host(text: str, default_port: int) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text.strip()}")
        host, port = parts.hostname or "", parts.port
        host.encode("idna")  # as the resolver will
        if host and port != 0 and parts.netloc == text.strip() and not set(host) & set(" :"):
            return host, port or default_port
    except ValueError:
        pass
    raise ConfigError(
        f"{text!r} is not HOST or HOST:PORT. Give the capture PC's name or IPv4 address, "
        f"such as 192.168.1.10 or 192.168.1.10:{default_port}"
    )
