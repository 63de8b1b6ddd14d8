import numpy as np
import pytest

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from mocap_stream.teaching.holds import find_holds
from tests.recognition.mover import KICK, OVERHEAD, REST, perform, visit
from tools.benchmarks.harness.filming import filmed
from tools.benchmarks.harness.rehab import Take, takes


def walk(start, end):
    """Steps that swing a leg and the arms."""
    places = np.linspace(start, end, 6)
    swings = [{"leg": 25, "left": 25}, {"leg": -20, "right": 25}] * 3
    return [(swing | {"x": x}, 0.35, 0) for swing, x in zip(swings, places, strict=True)]


@pytest.mark.parametrize(
    ("script", "held"),
    [
        (visit(KICK), [(1.2, 1.8)]),
        (visit(KICK, KICK, KICK), [(1.2, 1.8), (3.8, 4.4), (6.4, 7.0)]),
        ([(REST, 0, 2), (KICK, 1, 1.5)], [(3, 4.5)]),
        ([*visit(KICK, KICK), (KICK, 0.6, 0.1)], [(1.2, 1.8), (3.8, 4.4)]),
        ([*walk(0, 2), (OVERHEAD | {"x": 2}, 0.9, 1.5), *walk(2, 4)], [(3, 4.5)]),
    ],
    ids=["one", "three", "ends in the pose", "stopped in a repetition", "walks in and out"],
)
def test_the_holds_are_found(script, held):
    found = find_holds(list(restage(perform(*script), hide=2, ghosts=1)))
    assert np.allclose(found, held, atol=0.35)


def test_a_demonstration_that_is_all_pose_is_one_hold():
    frames = perform((KICK, 0.1, 2))[20:]
    assert np.allclose(find_holds(frames), [(frames[0].time, frames[-1].time)], atol=0.01)


def test_a_real_trial_teaches_the_reach_and_not_the_rest(data):
    for name, take in takes(data / "rehab" / "s05").items():
        frames = [frame for frame in take.frames if take.after(3) <= frame.time < take.after(4)]
        [example] = ms.demonstration(frames, name)
        middle = frames[0].time + (example.start + example.end) / 2
        assert take.holds[3].start < middle < take.holds[3].end


def test_a_filmed_repetition_with_no_pause_at_its_turn_teaches_the_turn(data):
    path = data / "rehab" / "s05" / "inline_lunge.c3d"
    take, frames = Take.read(path), list(filmed(path, -55, np.random.default_rng(0)))
    for number, hold in enumerate(take.holds[1:-1], 1):
        shown = [
            each for each in frames if take.after(number) <= each.time < take.after(number + 1)
        ]
        ((start, end),) = find_holds(shown)
        assert hold.start < (start + end) / 2 < hold.end
