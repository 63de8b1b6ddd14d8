"""Key files for an encrypted feed, in ZeroMQ's own certificate format."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import zmq

from mocap_stream.errors import ConfigError
from mocap_stream.feed.address import FeedKeys

PUBLIC_SUFFIX, SECRET_SUFFIX = ".key", ".key_secret"

_MAX_FILE_BYTES = 2**16
_KEY = re.compile(
    rb"""^\s*(public|secret)-key\s*=\s*["']?([0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40})["']?\s*$"""
)


def make_keys(name: Path) -> tuple[Path, Path]:
    """Writes a new pair beside `name`, and returns the public file and the secret one."""
    stem = str(name).removesuffix(SECRET_SUFFIX).removesuffix(PUBLIC_SUFFIX)
    public_path, secret_path = Path(stem + PUBLIC_SUFFIX), Path(stem + SECRET_SUFFIX)
    for path in (public_path, secret_path):
        if path.exists():
            raise ConfigError(f"{path} exists, and other machines may rely on it. Use a new name")
    public, secret = zmq.curve_keypair()
    certificate = b'metadata\ncurve\n    public-key = "%b"\n' % public
    # Private from its first byte, which zmq.auth.create_certificates is not.
    with open(secret_path, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(b"# Secret feed key: keep it on this machine.\n" + certificate)
        file.write(b'    secret-key = "%b"\n' % secret)
    public_path.write_bytes(b"# Public feed key: copy it to the other end.\n" + certificate)
    return public_path, secret_path


def load_keys(own: Path | None, trusted: Iterable[Path]) -> FeedKeys:
    others = tuple(dict.fromkeys(map(_read_public, trusted)))
    if own is None or not others:
        raise ConfigError(
            f"an encrypted feed needs both --feed-key (this end's {SECRET_SUFFIX} file) and "
            f"--feed-trust (the other end's {PUBLIC_SUFFIX} file). `mocap-stream keys` makes them"
        )
    secret = _read(own).get(b"secret")
    if secret is None:
        raise ConfigError(
            f"{own} holds no secret key. Give --feed-key this end's {SECRET_SUFFIX} file"
        )
    return FeedKeys(zmq.curve_public(secret), secret, others)


def _read_public(path: Path) -> bytes:
    keys = _read(path)
    if b"secret" in keys:
        raise ConfigError(
            f"{path} is a secret key. Give --feed-trust the other end's {PUBLIC_SUFFIX} file"
        )
    return keys[b"public"]


def _read(path: Path) -> dict[bytes, bytes]:
    with path.open("rb") as file:
        lines = file.read(_MAX_FILE_BYTES).splitlines()
    keys = {found[1]: found[2] for found in map(_KEY.match, lines) if found}
    try:
        for key in keys.values():
            zmq.curve_public(key)  # fails on text that is no 32 bytes
    except zmq.ZMQError:
        keys = {}
    if b"public" not in keys:
        raise ConfigError(
            f"{path} is not a key file, or was changed on the way. Copy it again as it is, "
            "or make a pair with `mocap-stream keys`"
        )
    return keys
