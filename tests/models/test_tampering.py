"""Kernels check no bounds, so a method must check what it is given as learned."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap_stream.errors import ModelError
from mocap_stream.models.file import load_model, save_model
from mocap_stream.recognition.methods import recogniser
from mocap_stream.settings import PoseSettings, Settings
from tests.results.takes import SHAPES, perform, taught


def changed_arrays(array):
    yield from (array.ravel(), array[None], np.zeros(array.shape, np.int8))
    for axis, length in enumerate(array.shape):
        for kept in (0, length // 2, length - 1, length + 1, length * 40):
            yield array.take(range(kept if length else 0), axis, mode="wrap")
    for field in array.dtype.names or [...]:
        values = [0, -1, -(10**6), 10**6, np.nan, np.inf, 1e30]
        for value in values if array[field].dtype.kind == "f" else values[:4]:
            for place in (..., slice(None, None, 3), slice(-1, None)):
                changed = array.copy()
                changed[field].reshape(-1)[place] = np.array(value).astype(array[field].dtype)
                yield changed


def changed_models(model):
    yield from (replace(model, poses=model.poses[:1]), replace(model, learned={}))
    yield replace(model, poses=(*model.poses, model.poses[0]._replace(slug="more", index=9)))
    for name in model.options:
        for value in (0.0, -1.0, 1e-300, 1e300):
            yield replace(model, options={**model.options, name: value})
    for name, array in model.learned.items():
        for changed in changed_arrays(array):
            yield replace(model, learned={**model.learned, name: changed})


def try_changed_models(*paths):
    """Each must be refused or run. Under NUMBA_BOUNDSCHECK, a stray read raises IndexError."""
    frames = perform([(shape, 0.03) for shape in SHAPES])[0]
    settings = Settings(poses={"wide": PoseSettings(side="either")})
    for model in (changed for path in paths for changed in changed_models(load_model(path))):
        try:
            tried = recogniser(model, settings)
        except ModelError:
            print(model.method, "refused")
            continue
        for frame in frames:
            tried.recognise(frame)
            tried.lingers_at(model.poses[0])
            tried.matches()
        print(model.method, "ran")


def test_no_learned_array_leads_a_kernel_out_of_bounds(tmp_path, request):
    paths = [tmp_path / f"{method}.model" for method in ("paper", "robust")]
    for path in paths:
        save_model(taught(path.stem), path)
    # Kernels compiled without the checks must not be reused. These are, until their source changes.
    cache = getattr(request.config, "cache", None)
    kernels = cache.mkdir("checked-kernels") if cache else tmp_path
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(kernels), "NUMBA_OPT": "1"}
    code = "import sys, tests.models.test_tampering as t; t.try_changed_models(*sys.argv[1:])"
    result = subprocess.run(
        [sys.executable, "-Wignore", "-c", code, *paths],
        env=os.environ | checked,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert set(result.stdout.splitlines()) == {
        f"{path.stem} {outcome}" for path in paths for outcome in ("ran", "refused")
    }
