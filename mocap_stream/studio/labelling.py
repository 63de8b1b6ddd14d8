"""The routes for opening a recording and saving its label file. Files are read in threads."""

import asyncio
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from aiohttp import web

from mocap_stream.recordings.labels import Span, labels_path
from mocap_stream.recordings.loading import load_recording
from mocap_stream.studio.encoding import to_json
from mocap_stream.studio.folder import Folder
from mocap_stream.studio.take import Take


class _Query(msgspec.Struct):
    name: str
    up: Literal["x", "y", "z"] | None = None
    units: Literal["mm", "cm", "m"] | None = None
    chunk: Annotated[int, msgspec.Meta(ge=0, le=10**9)] = 0


class _Labels(msgspec.Struct):
    name: str
    spans: list[Span]
    version: str


class Labelling:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._open = lru_cache(maxsize=2)(_open)
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/recordings", self._list),
            web.get("/api/recording", self._outline),
            web.get("/api/frames", self._frames),
            web.put("/api/labels", self._save),
        ]

    async def _list(self, _: web.Request) -> web.Response:
        names = await asyncio.to_thread(self._folder.recordings)
        return _json({"folder": str(self._folder.root), "names": names})

    async def _outline(self, request: web.Request) -> web.Response:
        query = msgspec.convert(dict(request.query), _Query, strict=False)
        spans, version = await asyncio.to_thread(self._folder.read_spans, query.name)
        outline = await asyncio.to_thread((await self._take(query)).outline)
        file = labels_path(Path(query.name)).name
        return _json({**outline, "spans": spans, "version": version, "file": file})

    async def _frames(self, request: web.Request) -> web.Response:
        query = msgspec.convert(dict(request.query), _Query, strict=False)
        return _json((await self._take(query)).chunk(query.chunk))

    async def _save(self, request: web.Request) -> web.Response:
        labels = msgspec.json.decode(await request.read(), type=_Labels)
        return _json(
            {"version": self._folder.save_spans(labels.name, labels.spans, labels.version)}
        )

    async def _take(self, query: _Query) -> Take:
        path = self._folder.recording(query.name)
        async with self._one_at_a_time:
            changed = path.stat().st_mtime_ns
            return await asyncio.to_thread(self._open, path, changed, query.up, query.units)


def _open(path: Path, _changed: int, up: str | None, units: str | None) -> Take:
    return Take(load_recording(path, up=up, units=units))


def _json(value: object) -> web.Response:
    return web.Response(body=to_json(value), content_type="application/json")
