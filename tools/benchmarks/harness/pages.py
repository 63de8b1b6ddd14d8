"""Pages on the studio: a live one in real Chromium, and one that has stopped reading."""

import base64
import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, sync_playwright

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_NEXT = b"\x81\x84\0\0\0\0next"  # a WebSocket text frame, masked with zeros


@contextmanager
def chromium(path: str | None = None) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        path = path or shutil.which("chromium")
        with playwright.chromium.launch(executable_path=path, args=_OFFLINE) as browser:
            yield browser


@contextmanager
def open_page(url: str) -> Iterator[Page]:
    """The studio, drawing all the while."""
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(url)
        page.wait_for_selector("#headline .pose")
        yield page


@contextmanager
def stalled_page(url: str) -> Iterator[None]:
    """Worse than a frozen tab: it asks for a great many updates, and reads none."""
    address = urlsplit(url)
    with socket.socket() as page:
        page.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        page.settimeout(30)
        page.connect((address.hostname, address.port))
        page.sendall(
            f"GET /api/live HTTP/1.1\r\nHost: {address.netloc}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n\r\n".encode()
        )
        if b" 101 " not in (answer := page.recv(64)):
            raise ConnectionError(f"the studio refused the page: {answer!r}")
        page.sendall(_NEXT * 5000)
        yield
