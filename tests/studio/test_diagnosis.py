import numpy as np
import pytest
from msgspec.structs import replace

from mocap_stream.frames import NO_MARKERS
from mocap_stream.studio.diagnosis import diagnose
from mocap_stream.studio.messages import LessonView, PerformerView, PoseView, Setup, Snapshot

MARKERS = np.ones((39, 3), np.float32)
HEALTH = {"alive": True, "problems": [], "destinations": [{"to": "desk:9000", "problem": None}]}
DANCER = PerformerView(True, MARKERS, seen=1, held=0, cooldown_left=0.0, matches={}, counts={})
NOBODY = replace(DANCER, present=False, markers=NO_MARKERS, seen=0)
SETUP = Setup(
    [PoseView("bow", "bow", 1, 1, 1.0, False, 5.0, True)], b"", [], None, 1, False, (), None, None
)
WELL = Snapshot(MARKERS, None, None, [DANCER], False, None, None, HEALTH)


def test_nothing_is_said_while_all_is_well():
    assert diagnose(SETUP, WELL) == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"performers": [NOBODY], "markers": NO_MARKERS}, "hold no markers"),
        ({"performers": [NOBODY]}, "make no body"),
        ({"performers": [NOBODY], "mask": b"png"}, "camera sees nobody"),
        ({"performers": [DANCER, replace(NOBODY, present=True)]}, "Performer 2 is hidden"),
        ({"performers": [replace(DANCER, cooldown_left=3.2)]}, "4 s to go"),
        ({"muted": True}, "Muted"),
        (
            {"performers": [NOBODY], "health": {**HEALTH, "alive": False, "problems": ["No feed"]}},
            "No feed",
        ),
        (
            {"health": {**HEALTH, "destinations": [{"to": "desk:9000", "problem": "refused"}]}},
            "desk:9000 does not arrive: refused",
        ),
    ],
)
def test_each_obstacle_gets_one_notice(changes, words):
    (notice,) = diagnose(SETUP, replace(WELL, **changes))
    assert words in notice


def test_a_failed_save_is_shown_even_during_a_lesson():
    teaching = replace(WELL, muted=True, lesson=LessonView("countdown", "bow"))
    (notice,) = diagnose(replace(SETUP, unsaved="the disk is full"), teaching)
    assert "the disk is full" in notice
