"""Work that would pause the stream runs in a child process, which ends with the service."""

import asyncio
import multiprocessing
import os
import pickle
import signal
import socket
import struct
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

import numpy as np

from mocap_stream.signals import STOP_SIGNALS

finishing = threading.Lock()
"""A child holds this around work that it must finish even if the service is killed."""

_HEADER = struct.Struct("<QI")
_SIZE = struct.Struct("<Q")
_LARGE_ARRAY = 2**16
_GRACE_SECONDS = 2.0


class Channel:
    """Messages over a socket pair that no other program can reach, so pickle is safe."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @property
    def backlog(self) -> int:
        """Bytes that wait here because the other end is not reading."""
        return self._writer.transport.get_write_buffer_size()

    def send(self, message: object) -> None:
        """Never waits. Once the other end has gone, it does nothing."""
        if self._writer.is_closing():
            return
        large: list[memoryview] = []

        def stays_inline(buffer: pickle.PickleBuffer) -> bool:
            if buffer.raw().nbytes < _LARGE_ARRAY:
                return True
            large.append(buffer.raw())
            return False

        body = pickle.dumps(message, protocol=5, buffer_callback=stays_inline)
        self._writer.write(_HEADER.pack(len(body), len(large)) + body)
        for array in large:
            self._writer.write(_SIZE.pack(array.nbytes))
            self._writer.write(array)

    async def flush(self) -> None:
        while self.backlog and not self._writer.is_closing():
            await asyncio.sleep(0.001)

    async def receive(self) -> Any:
        """The next message. Raises EOFError once the other end has gone."""
        try:
            size, arrays = _HEADER.unpack(await self._reader.readexactly(_HEADER.size))
            body = await self._reader.readexactly(size)
            return pickle.loads(body, buffers=[await self._array() for _ in range(arrays)])
        except ConnectionError:
            raise EOFError from None

    async def _array(self) -> memoryview:
        """Filled a piece at a time, between frames, and then used in place."""
        (size,) = _SIZE.unpack(await self._reader.readexactly(_SIZE.size))
        array = np.empty(size, np.uint8).data
        for start in range(0, size, _LARGE_ARRAY):
            end = min(start + _LARGE_ARRAY, size)
            array[start:end] = await self._reader.readexactly(end - start)
        return array


@asynccontextmanager
async def child(module: str, *arguments: object) -> AsyncIterator[Channel]:
    """Runs the module's `async def main(channel, *arguments)`. Only the child imports it."""
    ours, theirs = socket.socketpair()
    reader, writer = await asyncio.open_connection(sock=ours)
    process = multiprocessing.get_context("spawn").Process(
        target=_run, args=(module, theirs, arguments), daemon=True
    )
    try:
        with theirs:
            process.start()
        yield Channel(reader, writer)
    finally:
        writer.transport.abort()
        if process.pid is not None:
            await asyncio.to_thread(_end, process)


def _end(process: multiprocessing.process.BaseProcess) -> None:
    process.join(_GRACE_SECONDS)
    process.kill()
    process.join()
    process.close()


def _run(module: str, link: socket.socket, arguments: tuple[object, ...]) -> None:
    # A terminal and systemd signal the whole process group. The service says when we are done.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()
    asyncio.run(_serve(module, link, arguments))


async def _serve(module: str, link: socket.socket, arguments: tuple[object, ...]) -> None:
    main = import_module(module).main
    try:
        await main(Channel(*await asyncio.open_connection(sock=link)), *arguments)
    except EOFError:
        os._exit(0)  # nothing is left to do, and a thread may be deep in a long recording


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        with finishing:
            os._exit(0)
