"""What happens to a performer."""

from typing import Literal, NamedTuple

from mocap_stream.models.poses import NONE, Pose

Kind = Literal["enter", "exit", "attempt", "arrive", "leave"]
Reason = Literal["released", "lost", "muted", "stopped"]


class Event(NamedTuple):
    """`enter` and `exit` a pose, an `attempt` that fell short, `arrive` on stage and `leave` it."""

    time: float
    performer: int
    kind: Kind
    pose: Pose = NONE
    count: int = 0  # type: ignore[assignment]  # the interface's word; it hides tuple.count
    """The pose's repetitions so far."""
    reason: Reason | None = None
    """Why an exit came."""
    held: float = 0.0
    """For an exit, the seconds that the pose was held."""
    best: float = 0.0
    """An exit's best score, or an attempt's best match."""
