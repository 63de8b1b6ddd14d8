"""Where the feed is."""

from dataclasses import dataclass

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5555"


@dataclass(frozen=True)
class FeedAddress:
    endpoint: str = DEFAULT_ENDPOINT
