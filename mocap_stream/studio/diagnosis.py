"""Why no cue arrives, in the order that a frame meets the obstacles."""

import math
from collections.abc import Iterator

from mocap_stream.studio.messages import Setup, Snapshot


def diagnose(setup: Setup, snapshot: Snapshot) -> list[str]:
    unsaved = [f"The last change is not on disk yet: {setup.unsaved}."] if setup.unsaved else []
    unheard = [
        f"OSC to {each['to']} does not arrive: {each['problem'].rstrip('.')}."
        for each in snapshot.health["destinations"]
        if each["problem"]
    ]
    problems = snapshot.health["problems"]
    return [*unsaved, *problems, *_capture(snapshot), *_cues(setup, snapshot), *unheard]


def _capture(snapshot: Snapshot) -> Iterator[str]:
    if not snapshot.health["alive"]:
        return  # that is among the service's own problems
    if not any(performer.present for performer in snapshot.performers):
        if snapshot.mask is not None:
            yield "The camera sees nobody."
        elif len(snapshot.markers):
            yield "Markers arrive, but make no body. Check the units and the stage area."
        else:
            yield "Frames arrive, but hold no markers. Is the performer in the capture volume?"
    elif snapshot.mask is None:
        for number, performer in enumerate(snapshot.performers, 1):
            if performer.present and not len(performer.markers):
                yield f"Performer {number} is hidden, or too close to another to be told apart."


def _cues(setup: Setup, snapshot: Snapshot) -> Iterator[str]:
    if snapshot.lesson:
        return
    if snapshot.muted:
        yield "Muted: no cues are sent."
    if not setup.poses and snapshot.figure is None:
        remedy = "Name one below and teach it." if setup.can_teach else "Start serve with --teach."
        yield f"There are no poses yet. {remedy}"
    waiting = {each.seen: each for each in snapshot.performers if each.seen not in (0, each.held)}
    for pose in setup.poses if waiting else ():
        if pose.index in waiting and not pose.in_scene:
            yield f"“{pose.label}” is seen, but is not in the scene “{setup.scene}”."
        elif pose.index in waiting and (left := waiting[pose.index].cooldown_left):
            yield f"“{pose.label}” is seen, but its cooldown has {math.ceil(left)} s to go."
