import select
import socket
import threading
import time
from contextlib import suppress

import pytest
import zmq

from mocap_stream.errors import ConfigError, NetworkError
from mocap_stream.feed.address import FeedAddress, FeedKeys
from mocap_stream.feed.message import MAX_MESSAGE_BYTES, decode
from mocap_stream.feed.sockets import Publisher, subscribe
from mocap_stream.frames import Frame

FRAME = Frame(7, 0.5, [[1, 2, 3]], source="a patient's movement")
CAPTURE, STAGE, STRANGER = (zmq.curve_keypair() for _ in range(3))


def keys(own, *trusted):
    return FeedKeys(*own, tuple(public for public, _ in trusted))


@pytest.fixture
def context():
    context = zmq.Context()
    yield context
    context.destroy(0)


@pytest.fixture
def endpoint(free_port):
    return f"tcp://127.0.0.1:{free_port()}"


def offer(publisher, subscriber, *, until_trouble=False):
    """Publishes until the frame arrives, or until the subscriber says why it does not."""
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        publisher.send(FRAME)
        if subscriber.poll(20):
            return decode(subscriber.recv(), 0).source
        if (trouble := subscriber.check()) and until_trouble:
            return trouble
    pytest.fail("neither a frame nor a reason came")


def test_a_subscriber_may_start_first(context, endpoint):
    with subscribe(context, FeedAddress(endpoint)) as feed, Publisher(FeedAddress(endpoint)) as out:
        assert offer(out, feed) == FRAME.source
        assert feed.check() is None


@pytest.mark.parametrize("host", ["tcp://localhost", "127.0.0.1"])
def test_both_ends_take_the_usual_ways_to_write_this_computer(context, free_port, host):
    address = FeedAddress(f"{host}:{free_port()}")
    with subscribe(context, address) as feed, Publisher(address) as out:
        assert offer(out, feed) == FRAME.source


def test_each_trusted_key_gets_the_frames(context, endpoint):
    with Publisher(FeedAddress(endpoint, keys(CAPTURE, STAGE, STRANGER))) as out:
        for own in (STAGE, STRANGER):
            with subscribe(context, FeedAddress(endpoint, keys(own, CAPTURE))) as feed:
                assert offer(out, feed) == FRAME.source


@pytest.mark.parametrize("encrypted", [False, True])
def test_only_an_open_feed_can_be_read_on_the_wire(context, free_port, encrypted):
    port, wire = free_port(), bytearray()

    def tap():
        with (
            suppress(ConnectionError),
            listener.accept()[0] as near,
            socket.create_connection(("127.0.0.1", port)) as far,
        ):
            while data := (ready := select.select([near, far], [], [])[0][0]).recv(4096):
                wire.extend(data)
                (far if ready is near else near).sendall(data)

    ours, theirs = (keys(CAPTURE, STAGE), keys(STAGE, CAPTURE)) if encrypted else (None, None)
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        Publisher(FeedAddress(f"tcp://127.0.0.1:{port}", ours)) as out,
    ):
        tapping = threading.Thread(target=tap)
        tapping.start()
        tapped = FeedAddress(f"tcp://127.0.0.1:{listener.getsockname()[1]}", theirs)
        with subscribe(context, tapped) as feed:
            assert offer(out, feed) == FRAME.source
        tapping.join()
    assert (FRAME.source.encode() in wire) != encrypted


@pytest.mark.parametrize(
    ("publishing", "subscribing", "reason"),
    [
        (keys(CAPTURE, STAGE), None, "is encrypted"),
        (None, keys(STAGE, CAPTURE), "is not encrypted"),
        (keys(STRANGER, STAGE), keys(STAGE, CAPTURE), "does not hold the key"),
        (keys(CAPTURE, STRANGER), keys(STAGE, CAPTURE), "refuses this end's key"),
    ],
)
def test_a_wrong_key_is_explained_and_can_be_put_right(
    context, endpoint, caplog, publishing, subscribing, reason
):
    with subscribe(context, FeedAddress(endpoint, subscribing)) as feed:
        with Publisher(FeedAddress(endpoint, publishing)) as out:
            assert reason in offer(out, feed, until_trouble=True)
        assert reason in caplog.text
        with Publisher(FeedAddress(endpoint, subscribing and keys(CAPTURE, STAGE))) as out:
            assert offer(out, feed) == FRAME.source
            assert feed.check() is None


def test_the_publisher_names_the_key_that_it_refused(context, endpoint, caplog):
    with (
        Publisher(FeedAddress(endpoint, keys(CAPTURE, STAGE))) as out,
        subscribe(context, FeedAddress(endpoint, keys(STRANGER, CAPTURE))) as feed,
    ):
        offer(out, feed, until_trouble=True)
    assert f"at 127.0.0.1 with the unknown key {STRANGER[0].decode()}" in caplog.text


def test_the_feed_goes_on_after_an_oversized_message(context, endpoint, caplog):
    with Publisher(FeedAddress(endpoint)) as out, subscribe(context, FeedAddress(endpoint)) as feed:
        assert out.wait_for_subscriber(30)
        out.send(Frame(0, 0.0, [], mask=bytes(MAX_MESSAGE_BYTES + 1)))
        assert offer(out, feed) == FRAME.source
    assert f"over {MAX_MESSAGE_BYTES} bytes" in caplog.text


def test_a_subscriber_trusts_one_publisher(context, endpoint):
    with pytest.raises(ConfigError, match="once"):
        subscribe(context, FeedAddress(endpoint, keys(STAGE, CAPTURE, STRANGER)))


def test_a_busy_port_is_explained(endpoint):
    with Publisher(FeedAddress(endpoint)), pytest.raises(NetworkError, match="other publisher"):
        Publisher(FeedAddress(endpoint, keys(CAPTURE, STAGE)))


def test_a_malformed_endpoint_is_explained(context):
    with pytest.raises(NetworkError, match="tcp://ADDRESS:PORT"):
        Publisher(FeedAddress("5555"))
    with pytest.raises(NetworkError, match="tcp://HOST:PORT"):
        subscribe(context, FeedAddress("5555"))


def test_patience_with_a_stalled_subscriber_runs_out(context, endpoint):
    address, bulky = FeedAddress(endpoint), Frame(0, 0.0, [], mask=bytes(10_000))
    with Publisher(address, patience=0.05) as out, subscribe(context, address):
        assert out.wait_for_subscriber(30)
        assert not all(out.send(bulky) for _ in range(20_000))
