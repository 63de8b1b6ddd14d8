"""The open pages. Each asks for the next update, so a stalled one piles nothing up."""

import asyncio
from collections import deque
from contextlib import suppress
from itertools import count

import msgspec
from aiohttp import web

from mocap_stream.errors import MessageError
from mocap_stream.osc.message import decode
from mocap_stream.processes import Channel
from mocap_stream.studio.diagnosis import diagnose
from mocap_stream.studio.encoding import to_json
from mocap_stream.studio.messages import Sent, Setup, Snapshot, Viewers

MAX_PAGES = 32
_LOGGED = 200
_HEARTBEAT_SECONDS = 20.0


class _LogLine(msgspec.Struct):
    number: int
    time: float
    destination: str
    address: str
    arguments: list[str]


class Pages:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._setup: Setup | None = None
        self._state = msgspec.Raw()
        self._log: deque[_LogLine] = deque(maxlen=_LOGGED)
        self._numbers = count(1)
        self._news: set[asyncio.Event] = set()

    def take(self, message: Setup | Sent | Snapshot) -> None:
        match message:
            case Setup():
                self._setup = msgspec.structs.replace(
                    message, portraits=msgspec.Raw(bytes(message.portraits))
                )
            case Sent():
                for time, destination, datagram in message.datagrams:
                    self._note(time, destination, datagram)
            case Snapshot() if self._setup:
                fields = msgspec.structs.asdict(message)
                self._state = msgspec.Raw(
                    to_json({**fields, "notices": diagnose(self._setup, message)})
                )
                for news in self._news:
                    news.set()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        if len(self._news) >= MAX_PAGES:
            raise web.HTTPServiceUnavailable(text=f"{MAX_PAGES} pages are open: close one.")
        page = web.WebSocketResponse(heartbeat=_HEARTBEAT_SECONDS, max_msg_size=64, compress=False)
        news = asyncio.Event()
        self._news.add(news)
        try:
            await page.prepare(request)
            self._channel.send(Viewers(len(self._news)))
            with suppress(ConnectionError):
                await self._follow(page, news)
        finally:
            self._news.discard(news)
            self._channel.send(Viewers(len(self._news)))
        return page

    async def _follow(self, page: web.WebSocketResponse, news: asyncio.Event) -> None:
        setup, logged = None, 0
        async for _ in page:
            await news.wait()
            news.clear()
            lines = [line for line in self._log if line.number > logged]
            update: dict[str, object] = {"state": self._state, "log": lines}
            if setup is not self._setup:
                update["setup"] = setup = self._setup
            logged = lines[-1].number if lines else logged
            await page.send_str(to_json(update).decode())

    def _note(self, time: float, destination: str, datagram: bytes) -> None:
        with suppress(MessageError):
            for address, arguments in decode(datagram):
                shown = [f"{each:.3g}" if type(each) is float else str(each) for each in arguments]
                self._log.append(_LogLine(next(self._numbers), time, destination, address, shown))
