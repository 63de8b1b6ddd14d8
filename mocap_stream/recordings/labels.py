"""Label files: which pose is held when."""

from typing import NamedTuple


class Span(NamedTuple):
    """Seconds from the first frame, end excluded."""

    start: float
    end: float
    label: str
    performer: int | None = None
