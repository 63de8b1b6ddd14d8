"""The CSV that `classify` prints, a line at a time."""

import functools
import math
from collections.abc import Iterable, Iterator

from mocap_stream.pipeline import Step
from mocap_stream.recordings.spreadsheets import as_text


def frame_rows(steps: Iterable[Step]) -> Iterator[str]:
    yield "frame,time,performer,label,score,x,y\n"
    for frame, results, _ in steps:
        for performer, pose, score, body in results:
            place = f"{body.x:.3f},{body.y:.3f}" if math.isfinite(body.x) else ","
            label = _cell(pose.label)
            yield f"{frame.number},{frame.time:.6f},{performer},{label},{score:.4f},{place}\n"


def event_rows(steps: Iterable[Step]) -> Iterator[str]:
    yield "time,performer,event,label,count\n"
    for step in steps:
        for event in step.events:
            if event.kind in ("enter", "exit"):
                label = _cell(event.pose.label)
                yield f"{event.time:.6f},{event.performer},{event.kind},{label},{event.count}\n"


@functools.cache
def _cell(label: str) -> str:
    text = as_text(label)
    # Semicolons too: many spreadsheets split on them, and the rest could pass for a formula.
    return '"' + text.replace('"', '""') + '"' if set(text) & set('",;') else text
