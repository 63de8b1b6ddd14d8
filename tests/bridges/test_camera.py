import itertools

import cv2
import numpy as np
import pytest

from mocap_stream.bridges import camera
from mocap_stream.bridges.camera import Video, watch
from mocap_stream.errors import MocapError
from mocap_stream.silhouettes.background import working_size
from mocap_stream.silhouettes.masks import decode
from tests.silhouettes.figures import pose
from tools.simulators.camera import film, photographed, room

PERSON = photographed(pose(left_arm=90))


def overlap(frame):
    found = cv2.imdecode(np.frombuffer(frame.mask, np.uint8), cv2.IMREAD_GRAYSCALE) > 0
    truth = working_size(PERSON) > 127
    return np.count_nonzero(found & truth) / np.count_nonzero(found | truth)


@pytest.fixture(scope="module")
def walks_in(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "séance 1.mp4"
    film(path, [0 * PERSON] * 30 + [PERSON] * 90)
    return path


def test_a_video_gives_a_timed_mask_for_each_picture(walks_in):
    frames = list(Video(walks_in))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(120) / 30)
    assert [decode(frame.mask) is not None for frame in frames] == [False] * 30 + [True] * 90
    assert overlap(frames[-1]) > 0.85


def test_someone_who_never_moves_needs_a_picture_of_the_room(tmp_path, caplog):
    film(tmp_path / "still.mp4", [PERSON] * 10)
    assert not any(decode(frame.mask) is not None for frame in Video(tmp_path / "still.mp4"))
    assert "--background" in caplog.text
    cv2.imwrite(str(tmp_path / "room.jpg"), cv2.resize(room(), (1280, 960)))
    assert min(map(overlap, Video(tmp_path / "still.mp4", tmp_path / "room.jpg"))) > 0.85


def test_a_picture_from_another_camera_is_refused(walks_in, tmp_path):
    cv2.imwrite(str(tmp_path / "room.png"), room()[:300])
    with pytest.raises(MocapError, match="another shape"):
        Video(walks_in, tmp_path / "room.png")


def test_a_live_source_learns_the_room_and_resumes_after_it_stops(walks_in, monkeypatch, caplog):
    monkeypatch.setattr(camera, "_RETRY_SECONDS", 0)
    frames = list(itertools.islice(watch(str(walks_in)), 150))
    assert "has stopped" in caplog.text
    assert [frame.number for frame in frames] == list(range(150))
    assert overlap(frames[50]) > 0.85 < overlap(frames[-1])


def test_a_missing_or_unreadable_source_gets_a_clear_message(run, free_port, tmp_path):
    feed = "--feed", f"tcp://127.0.0.1:{free_port()}"
    (tmp_path / "notes.mp4").write_text("hello")
    for name, message in (("gone.mp4", "there is no file"), ("notes.mp4", "is not a video")):
        assert message in run("bridge", "camera", tmp_path / name, *feed, fails=True).output
    with pytest.raises(MocapError, match="gives no picture"):
        next(watch(str(tmp_path / "unplugged")))


def test_the_real_clip_shows_the_performer_and_not_the_bystander(data):
    for frame in Video(data / "video/pose2sim_cam01.mp4"):
        mask = cv2.imdecode(np.frombuffer(frame.mask, np.uint8), cv2.IMREAD_GRAYSCALE)
        assert 0.03 < np.mean(mask > 0) < 0.1
        assert not mask[60:190, :35].any()
