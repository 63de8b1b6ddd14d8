"""Why no cue arrives, in the order that a frame meets the obstacles."""

from collections.abc import Iterator

from mocap_stream.studio.messages import Setup, Snapshot


def diagnose(setup: Setup, snapshot: Snapshot) -> list[str]:
    problems = [_sentence(problem) for problem in snapshot.health["problems"]]
    unsaved = [f"{_sentence(setup.unsaved)} Saving is tried again."] if setup.unsaved else []
    unheard = [
        f"OSC to {each['to']} does not arrive: {each['problem'].rstrip('.')}."
        for each in snapshot.health["destinations"]
        if each["problem"]
    ]
    return [*unsaved, *_capture(snapshot), *problems, *_cues(setup, snapshot), *unheard]


def _capture(snapshot: Snapshot) -> Iterator[str]:
    health = snapshot.health
    if not health["alive"]:
        state = "The feed has stopped" if health["frames"] else "No frame has come yet"
        yield f"{state}. Start a bridge or a replay on {health['endpoint']}."
    elif not any(performer.present for performer in snapshot.performers):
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
    waiting = {each.seen for each in snapshot.performers if each.seen and each.seen != each.held}
    for pose in setup.poses if waiting else ():
        if pose.index in waiting and not pose.in_scene:
            yield f"“{pose.label}” is seen, but is not in the scene “{setup.scene}”."


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
