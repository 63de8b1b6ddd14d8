import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mocap_stream.errors import ModelError
from mocap_stream.frames import Clip, Frame
from mocap_stream.models import file as model_file
from mocap_stream.models.file import load_model, save_model
from mocap_stream.models.model import Example, Model
from mocap_stream.models.poses import Pose
from mocap_stream.recognition.methods import recogniser
from mocap_stream.teaching.edits import forget, set_sensitivity, teach
from tests.results.takes import example, figure

VERSION_1 = Path(__file__).with_name("version-1.model")


def small_model():
    """What `version-1.model` was saved from."""
    shapes = {"none": "none", "gone": "wide", "Étiré": "reach", "crouch": "crouch"}
    examples = [example(label, shape, seconds=0.2) for label, shape in shapes.items()]
    model = forget(teach(Model(method="paper"), examples), "gone")
    return set_sensitivity(model, "crouch", 1.5)


def contents(model):
    examples = [
        (replace(each, clip=None), [(f.time, f.markers.tobytes(), f.mask) for f in each.clip])
        for each in model.examples
    ]
    learned = {name: (a.dtype, a.shape, a.tobytes()) for name, a in model.learned.items()}
    return replace(model, examples=examples, learned=learned)


@pytest.fixture
def path(tmp_path):
    save_model(small_model(), tmp_path / "show.model")
    return tmp_path / "show.model"


def rewrite(path, manifest=None, **changes):
    with np.load(path) as saved:
        arrays = dict(saved)
    text = json.dumps(json.loads(arrays["manifest"].tobytes()) | (manifest or {}))
    arrays["manifest"] = np.frombuffer(text.encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **arrays | {name: change(arrays[name]) for name, change in changes.items()})


def test_a_model_comes_back_whole(path):
    assert contents(load_model(path)) == contents(small_model())


def test_an_empty_model_comes_back(path):
    save_model(Model(), path)
    assert load_model(path) == Model()


def test_silhouettes_come_back(path):
    clips = [
        Clip.from_frames(Frame(0, 0.0, [], mask) for mask in (a, b"", b"png"))
        for a in (b"1", b"22")
    ]
    examples = tuple(Example("a", clip, 0, 1) for clip in clips)
    model = Model("silhouette", (Pose("a", "a", 1),), examples)
    save_model(model, path)
    assert contents(load_model(path)) == contents(model)


def test_version_1_opens_whole():
    model = load_model(VERSION_1)
    assert model.poses == (Pose("Étiré", "etire", 2), Pose("crouch", "crouch", 3, 1.5))
    assert model.retired == (Pose("gone", "gone", 1),)
    assert [(each.label, len(each.hold())) for each in model.examples] == [
        ("none", 20),
        ("Étiré", 20),
        ("crouch", 20),
    ]
    assert np.allclose(model.examples[1].clip[0].markers, figure("reach"), atol=0.05)
    assert recogniser(model).recognise(model.examples[2].clip[3])[0].slug == "crouch"
    assert teach(model, [example("wide")]).poses[-1].index == 4


def test_what_another_revision_learned_is_learned_again(path):
    rewrite(path, {"revision": 999}, **{"learned.bounds": lambda bounds: bounds[0]})
    model = load_model(path)
    assert recogniser(model).recognise(model.examples[1].clip[0])[0].label == "Étiré"


def test_a_newer_version_asks_for_an_upgrade(path):
    rewrite(path, {"version": 2, "poses": "kept another way"})
    with pytest.raises(ModelError, match="newer mocap-stream: upgrade"):
        load_model(path)


def test_a_missing_file_says_how_to_make_one(tmp_path):
    with pytest.raises(ModelError, match="does not exist: make it with"):
        load_model(tmp_path / "absent.model")


def test_a_truncated_file_is_refused(path):
    whole = path.read_bytes()
    for length in [*range(0, len(whole), 997), len(whole) - 1]:
        path.write_bytes(whole[:length])
        with pytest.raises(ModelError, match="is damaged"):
            load_model(path)


def test_a_changed_byte_is_refused_or_changes_nothing(path):
    save_model(teach(Model(method="paper"), [example("reach", seconds=0.01)]), path)
    whole, expected, refused = path.read_bytes(), contents(load_model(path)), 0
    for place in range(len(whole)):
        path.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        try:
            assert contents(load_model(path)) == expected
        except ModelError:
            refused += 1
    assert refused > len(whole) / 2


@pytest.mark.parametrize(
    "changes",
    [
        {"counts": lambda counts: counts * 2},
        {"counts": lambda counts: np.r_[counts[0] + counts[1] + 5, -5, counts[2:]]},
        {"counts": lambda counts: np.r_[counts[0] + counts[1], counts[2:]]},
        {"counts": lambda counts: counts.astype(float)},
        {"points": lambda points: points[:, :2]},
        {"points": lambda points: points * np.nan},
        {"times": lambda times: times[1:]},
        {"mask_sizes": lambda _: np.array([5])},
        {"manifest": {"format": "another program's"}},
        {"manifest": {"poses": []}},
        {"manifest": {"poses": [["Étiré", "a/b", 2, 1], ["crouch", "crouch", 3, 1]]}},
        {"manifest": {"poses": [["Étiré", "etire", 3, 1], ["crouch", "crouch", 3, 1]]}},
        {"manifest": {"poses": [["Étiré", "etire", 2, 0], ["crouch", "crouch", 3, 1]]}},
        {"manifest": {"retired": [["gone", "gone", 2**40, 1]]}},
    ],
)
def test_parts_that_do_not_fit_together_are_refused(path, changes):
    rewrite(path, **changes)
    with pytest.raises(ModelError, match="is damaged"):
        load_model(path)


def test_a_pickle_is_never_run(path, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    rewrite(path, **{"learned.bounds": lambda _: np.array([MakesFolder()])})
    with pytest.raises(ModelError, match="is damaged"):
        load_model(path)
    assert not (tmp_path / "made").exists()


def test_a_pickle_is_never_written(path):
    with pytest.raises(ValueError, match="pickle"):
        save_model(Model(learned={"objects": np.array([{}])}), path)


def test_a_file_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr("mocap_stream.models.archive.MAX_MODEL_BYTES", 2**20)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.npy", bytes(2**21))
    path.write_bytes(packed.getvalue())
    with pytest.raises(ModelError, match="over the limit"):
        load_model(path)


def test_a_model_that_could_not_be_opened_is_not_saved(path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 1000)
    with pytest.raises(ModelError, match="at most"):
        save_model(small_model(), path)


SAVER = """
import sys, numpy as np
from mocap_stream import Model, save_model
{prepare}
save_model(Model(learned={{"first": np.ones(10**6), "second": second}}), sys.argv[1])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_leaves_the_old_model(path):
    prepare = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))"
    code = SAVER.format(prepare=f"{prepare}; second = np.ones(1)")
    saver = subprocess.run([sys.executable, "-Bc", code, path], capture_output=True, text=True)
    assert f"File too large: '{path}'" in saver.stderr
    assert contents(load_model(path)) == contents(small_model())
    assert list(path.parent.iterdir()) == [path]


def test_being_killed_midway_leaves_the_old_model(path):
    prepare = (
        "class Stalls:\n"
        "    nbytes = 0\n"
        "    def __array__(self, *_, **__): print('midway', flush=True); input()\n"
        "second = Stalls()"
    )
    command = [sys.executable, "-c", SAVER.format(prepare=prepare), path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline().strip() == b"midway"
        saver.kill()
    assert max(each.stat().st_size for each in path.parent.iterdir()) > 10**6
    assert contents(load_model(path)) == contents(small_model())
