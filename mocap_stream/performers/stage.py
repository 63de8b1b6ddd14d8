"""The floor plan that the config can give."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

_ENDLESS = (-math.inf, math.inf)
_LARGEST_STAGE = 200.0


class Area(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A rectangle of floor, in metres. An axis that is left out has no limits."""

    x: tuple[float, float] = _ENDLESS
    y: tuple[float, float] = _ENDLESS

    def __post_init__(self) -> None:
        for name, (low, high) in (("x", self.x), ("y", self.y)):
            if not low < high:
                raise ValueError(f"{name} must be [lowest, highest], not [{low:g}, {high:g}]")
            if any(_LARGEST_STAGE < abs(limit) < math.inf for limit in (low, high)):
                raise ValueError(f"{name} is in metres, so [{low:g}, {high:g}] is too large")

    def holds(self, x: float, y: float, margin: float = 0.0) -> bool:
        return (
            self.x[0] - margin <= x <= self.x[1] + margin
            and self.y[0] - margin <= y <= self.y[1] + margin
        )

    def overlaps(self, other: "Area") -> bool:
        return all(
            max(mine[0], theirs[0]) < min(mine[1], theirs[1])
            for mine, theirs in ((self.x, other.x), (self.y, other.y))
        )

    @property
    def centre(self) -> tuple[float, float]:
        """Along an endless axis, the place nearest to the origin."""
        x, y = (
            (low + high) / 2 if math.isfinite(high - low) else min(max(0.0, low), high)
            for low, high in (self.x, self.y)
        )
        return x, y


class Stage(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    area: Area | None = None
    """Whoever stands outside it is no performer."""
    homes: tuple[Area, ...] = ()
    """Where performers 1, 2, ... stand to be given their numbers."""
    follow: Literal["first", "nearest"] = "first"
    """With more people than numbers: those who came first, or those nearest to the centre."""
    min_markers: Annotated[int, Meta(ge=1, le=1000)] = 6
    """Fewer markers than this are nobody."""
    min_size: Annotated[float, Meta(ge=0, le=2)] = 0.4
    """Markers that span fewer metres than this are a prop."""

    def __post_init__(self) -> None:
        for number, home in enumerate(self.homes, 1):
            if self.area and not home.overlaps(self.area):
                raise ValueError(f"home {number} lies outside the area: move it, or widen the area")
            for earlier, other in enumerate(self.homes[: number - 1], 1):
                if home.overlaps(other):
                    raise ValueError(f"homes {earlier} and {number} overlap: move them apart")
