import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mocap_stream.recognition.robust.pairing import pair_up
from mocap_stream.recognition.robust.records import BODY


def partners(points, others):
    work = np.zeros(1, BODY)[0]
    work["seen"][:, : len(points)], work["placed"][:, : len(others)] = points.T, others.T
    pair_up(work, work["seen"], len(points), work["placed"], len(others))
    return work["partner"][: len(points)]


@given(st.integers(0, 256), st.integers(0, 256), st.integers(0, 99))
def test_as_many_points_as_possible_get_a_partner_of_their_own(count, other_count, seed):
    random = np.random.default_rng(seed)
    found = partners(random.integers(0, 4, (count, 3)), random.integers(0, 4, (other_count, 3)))
    assert len(set(found) - {-1}) == (found >= 0).sum() == min(count, other_count)


@given(st.integers(1, 256), st.integers(0, 99))
def test_a_shuffled_cloud_is_put_back_in_order(count, seed):
    random = np.random.default_rng(seed)
    cloud, order = random.uniform(0, 2, (count, 3)), random.permutation(count)
    assert np.array_equal(partners(cloud[order] + 1e-4, cloud), order)
