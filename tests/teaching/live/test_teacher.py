import asyncio
import multiprocessing
import shutil

import pytest

from mocap_stream.errors import ModelError
from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.models.file import load_model
from mocap_stream.models.model import Model
from mocap_stream.pipeline import Pipeline
from mocap_stream.settings import Settings
from mocap_stream.teaching.live import teacher as teacher_module
from mocap_stream.teaching.live.teacher import Teacher
from tests.teaching.live.bodies import repetition


class Rehearsal:
    """A pipeline and a teacher with its real learner."""

    def __init__(self, path):
        self.pipeline, self.frames = Pipeline(Model()), 0
        self.teacher = Teacher(
            path, Settings(), set_model=self.pipeline.set_model, hold_cues=self.pipeline.set_mute
        )

    def perform(self, name):
        """The labels that were cued."""
        cued = []
        for frame in repetition(name, self.frames):
            step = self.pipeline.feed(frame)
            self.teacher.watch(step)
            cued += [event.pose.label for event in step.events if event.kind == "enter"]
            self.frames += 1
        return cued

    def teach(self, name):
        self.teacher.start(name)
        assert self.perform(name) == []
        return self.teacher.stop()


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.02)


def labels(path):
    return [pose.label for pose in load_model(path).poses]


async def test_a_pose_is_taught_added_to_forgotten_and_brought_back(tmp_path):
    rehearsal = Rehearsal(path := tmp_path / "new.model")
    async with rehearsal.teacher as teacher:
        assert not path.exists()
        await rehearsal.teach("crouch")
        assert rehearsal.perform("crouch") == ["crouch"]
        first = load_model(path)

        await rehearsal.teach("crouch")  # the known pose cues nothing while it is demonstrated
        second = load_model(path)
        assert second.poses == first.poses
        assert len(second.examples) > len(first.examples)
        assert rehearsal.pipeline.model.examples == ()

        await teacher.forget("crouch")
        assert (rehearsal.perform("crouch"), labels(path)) == ([], [])
        await teacher.undo()
        assert rehearsal.perform("crouch") == ["crouch"]
        assert load_model(path).poses == first.poses


async def test_lessons_may_follow_each_other_without_waiting(tmp_path):
    rehearsal = Rehearsal(path := tmp_path / "new.model")
    async with rehearsal.teacher:
        first, second = rehearsal.teach("crouch"), rehearsal.teach("reach")
        await first
        assert rehearsal.pipeline.muted or second.done()
        await second
        assert rehearsal.perform("crouch") + rehearsal.perform("reach") == ["crouch", "reach"]
        rehearsal.teacher.forget("crouch")  # leaving waits for it
    assert labels(path) == ["reach"]


async def test_a_demonstration_that_goes_wrong_teaches_nothing_and_frees_the_cues(
    tmp_path, monkeypatch
):
    rehearsal = Rehearsal(path := tmp_path / "new.model")
    async with rehearsal.teacher as teacher:
        with pytest.raises(ModelError, match="nothing is being taught"):
            teacher.stop()
        with pytest.raises(ModelError, match="no performer 2"):
            teacher.start("crouch", 2)
        with pytest.raises(ModelError, match="no label"):
            teacher.start(" ")

        teacher.start("nobody")
        with pytest.raises(ModelError, match="'nobody' is being taught"):
            teacher.start("another")
        teacher.watch(rehearsal.pipeline.feed(Frame(0, 0.0, NO_MARKERS)))
        with pytest.raises(ModelError, match="nobody is seen"):
            await teacher.stop()
        assert not rehearsal.pipeline.muted

        monkeypatch.setattr(teacher_module, "MAX_DEMONSTRATION_BYTES", 10_000)
        with pytest.raises(ModelError, match="grew past"):
            rehearsal.teach("crouch")

        monkeypatch.setattr(teacher_module, "LONGEST_DEMONSTRATION", 0.01)
        teacher.start("crouch")
        await until(lambda: not rehearsal.pipeline.muted)
        with pytest.raises(ModelError, match="no stop came"):
            teacher.stop()
    assert not path.exists()


async def test_a_failed_save_is_reported_and_tried_again(tmp_path):
    (folder := tmp_path / "stick").mkdir()
    rehearsal = Rehearsal(path := folder / "new.model")
    async with rehearsal.teacher as teacher:
        folder.rmdir()
        with pytest.raises(ModelError, match=r"cannot save .*new\.model"):
            await rehearsal.teach("crouch")
        assert teacher.notes.unsaved
        assert rehearsal.perform("crouch") == ["crouch"]
        folder.mkdir()
        await until(lambda: not teacher.notes.unsaved)
        assert labels(path) == ["crouch"]


async def test_a_model_that_is_still_unsaved_at_the_end_is_saved_elsewhere(
    tmp_path, monkeypatch, caplog
):
    (folder := tmp_path / "stick").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    rehearsal = Rehearsal(folder / "new.model")
    async with rehearsal.teacher:
        shutil.rmtree(folder)
        with pytest.raises(ModelError):
            await rehearsal.teach("crouch")
    (rescued,) = tmp_path.glob("new-*.model")
    assert labels(rescued) == ["crouch"]
    assert str(rescued) in caplog.text


async def test_a_learner_that_dies_is_replaced(tmp_path):
    rehearsal, others = Rehearsal(path := tmp_path / "new.model"), multiprocessing.active_children()
    async with rehearsal.teacher as teacher:
        await rehearsal.teach("crouch")
        teacher.start("reach")
        (learner,) = set(multiprocessing.active_children()) - set(others)
        learner.kill()
        await until(lambda: not rehearsal.pipeline.muted)
        with pytest.raises(ModelError, match="learner stopped"):
            teacher.stop()
        await until(lambda: teacher.is_ready)
        await rehearsal.teach("reach")
    assert labels(path) == ["crouch", "reach"]


async def test_a_damaged_model_is_refused_and_left_alone(tmp_path):
    (path := tmp_path / "old.model").write_bytes(b"not a model")
    with pytest.raises(ModelError, match="damaged"):
        await Rehearsal(path).teacher.__aenter__()
    assert path.read_bytes() == b"not a model"


async def test_a_model_in_a_missing_folder_is_refused_at_the_start(tmp_path):
    with pytest.raises(ModelError, match="make its folder"):
        await Rehearsal(tmp_path / "missing" / "new.model").teacher.__aenter__()
