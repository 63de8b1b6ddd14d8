import numpy as np
import pytest

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from mocap_stream.results.pairing import pair_cues
from tools.benchmarks.harness.rehab import takes, taught_examples
from tools.benchmarks.harness.trials import SAME_SIDE, lessons


@pytest.fixture(scope="module")
def person(data):
    return data / "rehab" / "s02"


@pytest.fixture(scope="module")
def model(person):
    return ms.teach(ms.Model(), taught_examples(person))


def test_later_repetitions_are_cued_once_each_on_a_bad_stage(person, model):
    for seed, take in enumerate(takes(person).values()):
        frames, spans = take.tested()
        events = ms.classify(model, restage(frames, hide=4, ghosts=2, seed=seed)).events
        pairing = pair_cues(events, spans)
        assert (pairing.missed, pairing.false, pairing.unjudged) == ([], [], [])


def test_the_other_arm_is_none(person, model):
    frames = takes(person)["shoulder_abduction"].frames
    mirrored = (ms.Frame(f.number, f.time, f.markers * (1, -1, 1)) for f in frames)
    assert not ms.classify(model, mirrored).indices.any()


def test_breakdance_is_none(data, model):
    assert not ms.classify(model, ms.load_recording(data / "movement" / "85_12.c3d")).indices.any()


def test_teachers_who_disagree_do_not_open_a_pose_to_anything(data):
    teachers = [data / "rehab" / name for name in ("s01", "s05", "s08")]
    model = ms.teach(ms.Model(), lessons(teachers, SAME_SIDE))
    result = ms.classify(model, ms.load_recording(data / "movement" / "135_02.c3d"))
    assert result.labels().count("none") > 0.85 * len(result.labels())
    assert not [event for event in result.events if event.kind == "enter"]


@pytest.mark.parametrize("name", ["deep_squat", "shoulder_scaption", "leg_raise"])
def test_match_follows_each_real_repetition_without_jumps(person, model, name):
    take, pipeline = takes(person)[name].tested(), ms.Pipeline(model)
    steps = map(pipeline.feed, restage(take.frames, hide=4, ghosts=2))
    match = np.array([pipeline.performers[0].matches.get(model.pose(name), 0) for _ in steps])
    times = [frame.time for frame in take.frames]
    for start, end, label, _ in take.spans:
        middle = match[np.searchsorted(times, (start + end) / 2)]
        assert middle < 0.15 if label == "none" else middle > 0.95
    assert np.abs(np.diff(match)).max() < 0.2
