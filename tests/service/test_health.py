import pytest

from mocap_stream.frames import Frame
from mocap_stream.service import health as module


def test_the_first_rate_leaves_out_the_silence_before_it(monkeypatch):
    now = 0.0
    monkeypatch.setattr(module, "perf_counter", lambda: now)
    health = module.Health("feed")
    now = 0.9
    health.come_alive()
    for number in range(12):
        health.count_frame(Frame(number, number / 120, []))
    now = 1.0
    health.measure_rate()
    assert health.status() == (1, pytest.approx(120), 0)
