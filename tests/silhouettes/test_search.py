import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mocap_stream.errors import ModelError
from mocap_stream.silhouettes.building import build_library, read_poses
from mocap_stream.silhouettes.chamfer import transform
from mocap_stream.silhouettes.library import SIDE
from mocap_stream.silhouettes.masks import isolate
from mocap_stream.silhouettes.normalising import normalise
from mocap_stream.silhouettes.search import nearest, retrieve
from mocap_stream.silhouettes.skeleton import turned
from tests.silhouettes.figures import pose
from tools.simulators.camera import photographed, ragged


def gaps(one, other):
    (y, x), (v, u) = (np.divmod(each.astype(int), SIDE) for each in (one, other))
    return np.hypot(x[:, None] - u, y[:, None] - v)


def by_figure(matches):
    return [distance for _, distance in sorted(matches)]


@pytest.fixture(scope="module")
def query(library):
    return normalise(isolate(photographed(pose(75, 120), girth=1.2)), library.area_weights)


@given(st.sets(st.integers(0, SIDE * SIDE - 1), min_size=1, max_size=40))
def test_the_transform_is_exactly_euclidean(pixels):
    contour = np.array(sorted(pixels), np.uint16)
    expected = gaps(np.arange(SIDE * SIDE), contour).min(axis=1)
    np.testing.assert_allclose(transform(contour), expected, atol=1e-4)


def test_exact_is_the_sum_of_both_mean_distances(library, query):
    every = [gaps(query, library.contour(figure)) for figure in range(len(library))]
    expected = [each.min(axis=0).mean() + each.min(axis=1).mean() for each in every]
    assert by_figure(nearest(library, query, 10**6, "exact")) == pytest.approx(expected, abs=1e-4)
    stopped_early = [match.distance for match in nearest(library, query, 5, "exact")]
    assert stopped_early == pytest.approx(sorted(expected)[:5], abs=1e-4)


@pytest.mark.parametrize("m", [0, 7, 100])
def test_the_approximations_look_up_transforms_rebuilt_from_m_eigenvectors(library, query, m):
    mean, vectors = library.basis[:, 0], library.basis[:, 1 : m + 1]

    def rebuilt(contour):
        return mean + vectors @ ((transform(contour) - mean) @ vectors)

    templates = [library.contour(figure) for figure in range(0, len(library), 10)]
    back = np.array([rebuilt(template)[query].mean() for template in templates])
    for name, away in (("approximate", rebuilt(query)), ("partial", transform(query))):
        expected = back + [away[template].mean() for template in templates]
        found = by_figure(nearest(library, query, len(library), name, m))[::10]
        assert found == pytest.approx(expected, abs=1e-2)


def test_more_eigenvectors_than_the_library_has_is_refused(library, query):
    with pytest.raises(ModelError, match="has 100 eigenvectors"):
        nearest(library, query, eigenvectors=101)


def test_auto_agrees_with_exact_on_unseen_dance(data):
    library = build_library([data / f"bvh/05_0{take}.bvh" for take in (2, 4, 6)])
    random = np.random.default_rng(0)
    for joints in read_poses(data / "bvh/49_09.bvh")[1::20]:
        mask = ragged(photographed(turned(joints, random.uniform(0, 360)), 1.15), random)
        query = normalise(isolate(mask), library.area_weights)
        assert nearest(library, query) == nearest(library, query, distance="exact")


@pytest.mark.parametrize("camera", [(1, 40, 0.2), (0.85, 120, 0.7), (1.3, 190, 0.5)])
def test_the_pose_is_found_at_any_thickness_size_and_place(library, camera):
    truth = pose(left_arm=90, right_arm=170, left_leg=40)
    (match,) = retrieve(library, isolate(photographed(truth, *camera)))
    wrists = library.joints(match.figure)[[7, 15]]
    assert sorted(wrists[:, 2]) == pytest.approx(sorted(truth[[7, 15], 2]), abs=0.05)
    assert wrists[wrists[:, 2].argmin(), 0] > 0.5


@pytest.mark.parametrize("distance", ["auto", "approximate", "partial", "exact"])
def test_a_shape_unlike_any_body_is_none(library, distance):
    blank = np.zeros((400, 400), np.uint8)
    for shape in (
        cv2.circle(blank.copy(), (200, 200), 150, 255, -1),
        cv2.circle(blank.copy(), (200, 200), 150, 255, 25),
        cv2.rectangle(blank.copy(), (150, 20), (240, 380), 255, -1),
        cv2.line(blank.copy(), (20, 200), (380, 220), 255, 9),
        np.random.default_rng(0).integers(0, 256, (96, 96), np.uint8),
    ):
        assert retrieve(library, isolate(shape), 3, distance) == []


@given(arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 12))), st.integers(1, 60))
def test_any_shape_gets_an_answer(library, cells, zoom):
    body = isolate(np.kron(cells, np.full((zoom, 7), 255)).astype(np.uint8))
    matches = [] if body is None else retrieve(library, body, 2)
    assert all(0 <= figure < len(library) and distance < 99 for figure, distance in matches)
