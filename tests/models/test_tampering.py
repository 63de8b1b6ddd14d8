"""Kernels check no bounds, so a method must check what it is given as learned."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mocap_stream.errors import ModelError
from mocap_stream.pipeline import Pipeline
from tests.results.takes import SHAPES, perform, taught


def changed_arrays(array):
    yield from (array.ravel(), array[None], array.astype(np.int8), array.astype(str))
    for axis, length in enumerate(array.shape):
        for kept in (0, length // 2, length - 1, length + 1):
            yield array.take(range(kept if length else 0), axis, mode="wrap")
    values = [0, -1, -(10**6), 10**6, *([np.nan, np.inf, 1e30] if array.dtype.kind == "f" else [])]
    for value in values:
        for place in (..., slice(None, None, 3), slice(-1, None)):
            changed = array.copy()
            changed.reshape(-1)[place] = np.array(value).astype(array.dtype)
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


def try_changed_models(method):
    """Each must be refused or run. Under NUMBA_BOUNDSCHECK, a stray read raises IndexError."""
    frames, _ = perform([(shape, 0.15) for shape in SHAPES])
    refused = 0
    for model in changed_models(taught(method)):
        try:
            list(Pipeline(model).run(frames))
        except ModelError:
            refused += 1
    print(refused)


@pytest.mark.parametrize("method", ["paper", "robust"])
def test_no_learned_array_leads_a_kernel_out_of_bounds(method, tmp_path):
    # A cache of its own: kernels that were compiled without the checks must not be reused.
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    code = f"import tests.models.test_tampering as t; t.try_changed_models({method!r})"
    result = subprocess.run(
        [sys.executable, "-c", code],
        env=checked | {"NUMBA_OPT": "0"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 0
