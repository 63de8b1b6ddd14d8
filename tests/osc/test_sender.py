import socket
import threading
from contextlib import closing

import pytest

from mocap_stream.errors import ConfigError, NetworkError
from mocap_stream.osc.message import encode
from mocap_stream.osc.ports import Port, listen
from mocap_stream.osc.sender import Sender
from tools.rig import Ear, until


@pytest.mark.parametrize(
    ("text", "port"),
    [("9000", "127.0.0.1:9000"), (" LocalHost:1 ", "127.0.0.1:1"), ("[::1]:2", "[::1]:2")],
)
def test_ports_as_they_are_written(text, port):
    assert str(Port.parse(text)) == port


@pytest.mark.parametrize("text", ["", "desk", "desk:0", "desk:70000", "a b:1"])
def test_what_is_no_port(text):
    with pytest.raises(ConfigError, match="HOST:PORT"):
        Port.parse(text)


def test_a_busy_port_names_the_option():
    with Ear() as ear, pytest.raises(NetworkError, match="choose another --control"):
        listen(Port.parse(ear.address), "--control")


def test_a_receiver_that_starts_late_gets_the_very_next_message(free_port):
    port = free_port(socket.SOCK_DGRAM)
    with closing(Sender(Port("127.0.0.1", port))) as sender:
        sender.wait_until_tried(60)
        sender.send(encode("/unheard"))
        with Ear(port) as ear:
            sender.send(encode("/cue"))
            assert until(lambda: ear.heard) == [("/cue", [])]


def test_a_name_is_looked_up_aside_until_it_is_found(monkeypatch):
    may_answer, attempts = threading.Event(), []

    def resolve(port):
        may_answer.wait()
        attempts.append(port)
        if len(attempts) == 1:
            raise OSError(0, "unknown name")
        return socket.AF_INET, ("127.0.0.1", port.number)

    monkeypatch.setattr(Port, "resolve", resolve)
    with Ear() as ear, closing(Sender(Port("desk", ear.port))) as sender:
        sender.send(encode("/unheard"))
        may_answer.set()
        assert until(lambda: sender.problem) == "unknown name"
        until(lambda: sender.send(encode("/cue")) or ear.heard)
        assert ear.heard[0] == ("/cue", [])
