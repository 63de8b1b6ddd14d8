"""Where the studio listens, and which folder it may use."""

from dataclasses import dataclass, field
from pathlib import Path

DEFAULT_PORT = 8765


@dataclass(frozen=True)
class Place:
    host: str = "127.0.0.1"
    port: int | None = None
    """None is the default port, or a free one if that is busy."""
    folder: Path = field(default_factory=Path.cwd)
