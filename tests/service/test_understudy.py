import asyncio
import os
import sys
from time import perf_counter

import pytest

from mocap_stream.config import Config
from mocap_stream.service.service import Service
from mocap_stream.service.understudy import Understudy
from tests.teaching.live.bodies import repetition, taught


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked to keep to a core")
async def test_it_keeps_to_one_core_only_while_a_frame_is_due():
    allowed, while_waiting = os.sched_getaffinity(0), asyncio.Queue()
    service = Service(taught("crouch"), Config(), "feed")
    understudy = Understudy(service, lambda: while_waiting.put_nowait(os.sched_getaffinity(0)))
    start = perf_counter() + 1
    for frame in repetition("crouch")[:10]:
        understudy.take(frame, start + frame.time)
    assert len(await while_waiting.get()) == 1
    assert os.sched_getaffinity(0) == allowed
