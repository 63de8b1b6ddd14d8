"""A session as one page that needs no other file and runs no script."""

import base64
import statistics
from collections import defaultdict
from importlib.resources import files
from typing import Any

import jinja2

from mocap_stream.cues.events import Event
from mocap_stream.models.poses import Pose
from mocap_stream.pipeline import Pipeline
from mocap_stream.recordings.loading import Recording
from mocap_stream.results.rerun import recorded_controls
from mocap_stream.results.summary import Movement, absences, movements, movements_csv

_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_TICKS = 8


def report_page(
    pipeline: Pipeline, recording: Recording, events: list[Event], model: str, *, controls: bool
) -> str:
    """The page for the `events` that `pipeline` gave. `model` is the name to show for its model."""
    found, duration = movements(events), recording.duration or 1.0
    performers = [
        {
            "number": number,
            "poses": _by_pose([each for each in found if each.performer == number]),
            "absences": absences(events, number, recording.duration),
        }
        for number in range(1, len(pipeline.performers) + 1)
    ]
    tick = next(
        (tick for tick in _TICK_SECONDS if duration <= tick * _MOST_TICKS),
        3600 * (1 + int(duration / 3600 / _MOST_TICKS)),
    )
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(clock=_clock, along=lambda time: f"{time / duration:.3%}")
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        recording=recording,
        model=model,
        method=pipeline.model.method,
        performers=performers,
        ticks=range(0, int(duration * 0.97) + 1, tick),
        scene=pipeline.settings.scene,
        muted=controls and pipeline.settings.mute,
        controls=recorded_controls(recording) if controls else [],
        csv=base64.b64encode(movements_csv(found)).decode(),
    )


def _by_pose(found: list[Movement]) -> list[dict[str, Any]]:
    groups: dict[Pose, list[Movement]] = defaultdict(list)
    for movement in sorted(found, key=lambda movement: movement.pose.index):
        groups[movement.pose].append(movement)
    return [_pose(pose, own) for pose, own in groups.items()]


def _pose(pose: Pose, found: list[Movement]) -> dict[str, Any]:
    repetitions = [each for each in found if each.kind == "repetition"]
    holds = [each.held for each in repetitions]
    return {
        "label": pose.label,
        "movements": found,
        "repetitions": len(repetitions),
        "attempts": len(found) - len(repetitions),
        "total": sum(holds),
        "median": statistics.median(holds) if holds else None,
        "longest": max(holds, default=None),
        "best": max((each.best for each in repetitions), default=None),
    }


def _clock(seconds: float, decimals: int = 1) -> str:
    """Minutes and seconds, such as 1:05.3."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    return f"{minutes:.0f}:{'0' * (rest < 10)}{rest:.{decimals}f}"
