"""Letting only known subscribers into an encrypted feed."""

import logging
import threading
from collections.abc import Collection
from contextlib import suppress

import zmq
from zmq.utils import z85

from mocap_stream.feed.address import FeedKeys

log = logging.getLogger(__name__)

_MAX_REFUSALS_LOGGED = 100


def guard(socket: zmq.Socket[bytes], keys: FeedKeys) -> None:
    """Encrypts a socket that is yet to be bound. The gate lasts as long as its context."""
    # From a shadow of the context, so that only the gate's own thread ever closes it.
    gate: zmq.Socket[bytes] = zmq.Context.shadow(socket.context.underlying).socket(zmq.REP)
    gate.linger = 0
    gate.bind("inproc://zeromq.zap.01")
    threading.Thread(target=_answer, args=(gate, keys.trusted), name="gate", daemon=True).start()
    socket.curve_secretkey = keys.secret
    socket.curve_server = True


def _answer(gate: zmq.Socket[bytes], trusted: Collection[bytes]) -> None:
    """Answers libzmq's question about each newcomer (ZAP, ZeroMQ RFC 27)."""
    refused: set[bytes] = set()
    with gate, suppress(zmq.ContextTerminated):
        while True:
            version, request, _, peer, _, _, raw_key = gate.recv_multipart()
            key = z85.encode(raw_key)
            if key not in trusted and key not in refused and len(refused) < _MAX_REFUSALS_LOGGED:
                refused.add(key)
                log.warning(
                    "Refused a subscriber at %s with the unknown key %s. "
                    "To let it in, add its .key file with --feed-trust",
                    peer.decode(),
                    key.decode(),
                )
            gate.send_multipart(
                [version, request, b"200" if key in trusted else b"400", *[b""] * 3]
            )
