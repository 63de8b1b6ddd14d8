import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mocap_stream as ms
from tests.results.takes import beside, perform, save_take, taught

ROOT = Path(__file__).parents[1]


def take(*shapes, seed):
    script = [(each, 1.5) for shape in shapes for each in ("none", shape)]
    return perform([*script, ("none", 1.5)], seed=seed, noise=0.0005, glide=0.8)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_take(tmp_path / "lesson.mocap", *take("reach", "crouch", seed=1))
    save_take(tmp_path / "show.mocap", *take("crouch", "reach", seed=2))
    save_take(tmp_path / "wide.mocap", take("wide", seed=3)[0])
    page = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


def test_every_name_is_the_one_that_type_checkers_see():
    source = Path(ms.__file__).read_text()
    imported = {}
    exec("\n".join(re.findall(r"^    (from mocap_stream.*)", source, re.MULTILINE)), imported)
    del imported["__builtins__"]
    assert imported == {name: getattr(ms, name) for name in ms.__all__}


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(ms, "absent")
    assert "train" in dir(ms)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, mocap_stream; print({'numpy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


def test_a_batch_gives_what_single_frames_give():
    frames = beside(take("reach", seed=1)[0], take("crouch", seed=2)[0])
    model, settings = taught(), ms.Settings(performers=2)
    steps = list(map(ms.Pipeline(model, settings).feed, frames))
    batch = ms.classify(model, frames, settings)
    assert batch.labels(2) == [step.results[1].pose.label for step in steps]
    assert batch.scores.tolist() == [[each.score for each in step.results] for step in steps]
    assert batch.events == [event for step in steps for event in step.events]
    assert np.unique(batch.indices).tolist() == [0, 1, 3]
    assert sorted(batch.places[-1, :, 0]) == pytest.approx([0, 3], abs=0.1)


def test_an_empty_batch_is_empty():
    assert ms.classify(taught(), []).labels() == []


def test_one_take_needs_no_list(tmp_path):
    path = save_take(tmp_path / "take.mocap", *take("reach", seed=1))
    for takes in (path, str(path)):
        assert ms.train(takes, method="paper").poses[0].label == "reach"
