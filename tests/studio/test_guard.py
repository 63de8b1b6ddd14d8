from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient as Client
from aiohttp.test_utils import TestServer as Server

from mocap_stream.studio.guard import protect, token_for


@asynccontextmanager
async def guarded(token=None):
    async def answer(_):
        return web.Response(text="in")

    app = web.Application()
    protect(app, token)
    app.router.add_route("*", "/{any:.*}", answer)
    async with Client(Server(app, host="127.0.0.1")) as client:
        yield client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8765", "Origin": "http://localhost:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8765", "Origin": "http://localhost:3000"}, 403),
        ({"Host": "other.example:8765", "Origin": "http://other.example:8765"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "localhost:port"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
async def test_on_loopback_only_the_studios_own_page_gets_in(headers, status):
    async with guarded() as client:
        assert (await client.post("/api/command", headers=headers)).status == status


async def test_a_link_may_open_the_page_but_no_site_may_frame_it():
    async with guarded() as client:
        response = await client.get("/", headers={"Sec-Fetch-Site": "cross-site"})
        assert response.status == 200
        assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


async def test_the_token_is_needed_once_and_is_no_use_to_another_site():
    async with guarded("secret") as client:
        for query in ("", "?token=", "?token=wrong", "?token=é"):
            assert (await client.get(f"/{query}")).status == 403
        assert (await client.get("/?token=secret")).status == 200
        assert (await client.post("/api/command")).status == 200
        foreign = {"Origin": "http://other.example"}
        assert (await client.post("/api/command", headers=foreign)).status == 403


def test_every_address_but_loopback_gets_a_token_of_its_own():
    assert [token_for(host) for host in ("127.0.0.1", "::1")] == [None, None]
    tokens = {token_for(host) for host in ("0.0.0.0", "::", "192.0.2.7")}
    assert len(tokens) == 3
    assert all(len(token) >= 20 for token in tokens)
