"""The studio's process: a web server that shows the service and passes commands to it."""

import asyncio
import os
import socket
import sys
from itertools import count
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from mocap_stream.errors import MocapError
from mocap_stream.osc.ports import Port
from mocap_stream.processes import Channel
from mocap_stream.studio.folder import Folder
from mocap_stream.studio.guard import protect, token_for
from mocap_stream.studio.labelling import Labelling
from mocap_stream.studio.messages import Command, Listening, Reply
from mocap_stream.studio.pages import Pages
from mocap_stream.studio.place import DEFAULT_PORT, Place

_PAGE = Path(__file__).with_name("page")
# Not left to `mimetypes`: on Windows the registry may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_MAX_REQUEST_BYTES = 4 * 2**20
_MAX_COMMAND_BYTES = 4096


async def main(channel: Channel, place: Place) -> None:
    if sys.platform != "win32":
        os.nice(5)  # when cores are short, the cues come first
    try:
        listener = _listen(place)
    except OSError as error:
        problem = f"the studio cannot listen on {Port(place.host, place.port or DEFAULT_PORT)}"
        channel.send(Listening(error=f"{problem}: {error.strerror}. Change --studio-address"))
        await channel.receive()  # stay until the service has read it
        return
    host, port = listener.getsockname()[:2]
    token = token_for(host)
    server = Server(channel, Folder(place.folder), token)
    runner = web.AppRunner(server.app, access_log=None)
    await runner.setup()
    await web.SockSite(runner, listener).start()
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    channel.send(Listening(f"http://{Port(name, port)}/{f'?token={token}' if token else ''}"))
    await server.follow_service()


class Server:
    def __init__(self, channel: Channel, folder: Folder, token: str | None) -> None:
        self._channel, self._pages = channel, Pages(channel)
        self._replies: dict[int, asyncio.Future[str | None]] = {}
        self._numbers = count(1)
        self._files = {
            path.relative_to(_PAGE).as_posix(): path
            for path in _PAGE.rglob("*")
            if path.suffix in _TYPES
        }
        self.app = web.Application(client_max_size=_MAX_REQUEST_BYTES)
        protect(self.app, token)
        self.app.middlewares.append(_explain_mistakes)
        self.app.add_routes(
            [
                web.get("/api/live", self._pages.serve),
                web.post("/api/command", self._command),
                *Labelling(folder).routes(),
                web.get("/{file:.*}", self._file),
            ]
        )

    async def follow_service(self) -> None:
        while True:
            match await self._channel.receive():
                case Reply(number, error):
                    if not (reply := self._replies.pop(number)).cancelled():
                        reply.set_result(error)
                case message:
                    self._pages.take(message)

    async def _file(self, request: web.Request) -> web.Response:
        path = self._files.get(request.match_info["file"] or "index.html")
        if path is None:
            raise web.HTTPNotFound
        return web.Response(
            body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8"
        )

    async def _command(self, request: web.Request) -> web.Response:
        # No form can send this type, and a script of another site must first ask leave to.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send the command as application/json.")
        if len(body := await request.read()) > _MAX_COMMAND_BYTES:
            raise MocapError(f"a command is at most {_MAX_COMMAND_BYTES} bytes")
        command = msgspec.json.decode(body, type=Command)
        command.number = next(self._numbers)
        self._replies[command.number] = reply = asyncio.get_running_loop().create_future()
        self._channel.send(command)
        if error := await reply:
            raise MocapError(error)
        return web.json_response({})


@web.middleware
async def _explain_mistakes(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (MocapError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise web.HTTPBadRequest(text=str(error).encode(errors="replace").decode()) from None
    except OSError as error:
        raise web.HTTPBadRequest(text=f"{error.filename}: {error.strerror}") from None


def _listen(place: Place) -> socket.socket:
    family = socket.AF_INET6 if ":" in place.host else socket.AF_INET
    try:
        return socket.create_server((place.host, place.port or DEFAULT_PORT), family=family)
    except OSError:
        if place.port:
            raise
        return socket.create_server((place.host, 0), family=family)
