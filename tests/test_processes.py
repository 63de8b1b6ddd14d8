import asyncio

import numpy as np
import pytest

from mocap_stream.processes import child


async def main(channel):
    """The child: it sends back what it gets, until told to end."""
    while (message := await channel.receive()) is not None:
        channel.send(message)


async def test_a_large_array_arrives_whole_while_the_loop_goes_on():
    array, turns = np.arange(4_000_000, dtype=np.float32).reshape(-1, 4), 0
    async with child("tests.test_processes") as channel:
        channel.send("awake?")
        await channel.receive()
        channel.send({"learned": array})
        receiving = asyncio.ensure_future(channel.receive())
        while not receiving.done():
            turns += 1
            await asyncio.sleep(0)
    returned = receiving.result()["learned"]
    assert np.array_equal(returned, array)
    assert returned.flags.writeable  # else Numba would compile its kernels again
    assert turns > 20


async def test_the_end_of_a_child_is_noticed_and_sending_to_it_is_harmless():
    async with child("tests.test_processes") as channel:
        channel.send(None)
        with pytest.raises(EOFError):
            await channel.receive()
        for _ in range(20):
            channel.send("anyone?")
        assert channel.backlog == 0
