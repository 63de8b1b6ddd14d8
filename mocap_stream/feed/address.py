"""Where the feed is, and the keys that open it."""

from dataclasses import dataclass, field

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5555"


@dataclass(frozen=True)
class FeedKeys:
    """CURVE keys as Z85 text: this end's pair, and the public keys of the other ends."""

    public: bytes
    secret: bytes = field(repr=False)
    trusted: tuple[bytes, ...]


@dataclass(frozen=True)
class FeedAddress:
    endpoint: str = DEFAULT_ENDPOINT
    keys: FeedKeys | None = None

    @property
    def url(self) -> str:
        """The endpoint as ZeroMQ needs it: with a transport, and it binds to no host name."""
        url = self.endpoint if "://" in self.endpoint else f"tcp://{self.endpoint}"
        return url.replace("tcp://localhost:", "tcp://127.0.0.1:")
