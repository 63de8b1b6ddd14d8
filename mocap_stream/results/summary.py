"""A session in brief: who held which pose when, and which attempts fell short."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from mocap_stream.cues.events import Event, Reason
from mocap_stream.models.poses import Pose
from mocap_stream.recordings.spreadsheets import as_text


class Movement(NamedTuple):
    performer: int
    pose: Pose
    kind: Literal["repetition", "attempt"]
    number: int
    """Among this performer's movements of this pose and kind. Resetting the counts leaves it."""
    time: float
    """When a repetition was cued, or when an attempt was over."""
    best: float
    """A repetition's best score, or an attempt's best match."""
    held: float = 0.0
    ended: Reason | None = None


def movements(events: Iterable[Event]) -> list[Movement]:
    """In order of time."""
    found = []
    entered: dict[int, float] = {}
    numbers = Counter[tuple[int, int, str]]()
    for time, performer, kind, pose, _, reason, held, best in events:
        numbers[performer, pose.index, kind] += 1
        number = numbers[performer, pose.index, kind]
        if kind == "enter":
            entered[performer] = time
        elif kind == "exit":
            cued = entered.pop(performer)
            found.append(Movement(performer, pose, "repetition", number, cued, best, held, reason))
        elif kind == "attempt":
            found.append(Movement(performer, pose, "attempt", number, time, best))
    return sorted(found, key=lambda movement: (movement.time, movement.performer))


def absences(events: Iterable[Event], performer: int, duration: float) -> list[tuple[float, float]]:
    """The start and end of each stretch in which the performer was not on stage."""
    moves = (e.time for e in events if e.performer == performer and e.kind in ("arrive", "leave"))
    edges = [0.0, *moves, duration]
    return [
        (start, end) for start, end in zip(edges[::2], edges[1::2], strict=False) if start < end
    ]


def movements_csv(found: Iterable[Movement]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    rows.writerow(
        [
            "performer",
            "label",
            "kind",
            "number",
            "time",
            "held",
            "best_score",
            "best_match",
            "ended",
        ]
    )
    for performer, pose, kind, number, time, best, held, ended in found:
        best = round(best, 3)
        rest = ["", "", best, ""] if kind == "attempt" else [round(held, 3), best, "", ended]
        rows.writerow([performer, as_text(pose.label), kind, number, round(time, 3), *rest])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
