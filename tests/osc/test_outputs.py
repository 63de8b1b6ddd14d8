import socket
import subprocess

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from tests.teaching.live.bodies import RATE, REST
from tools.rig import until


def test_oscdump_reads_every_address_with_its_types(stage, program, free_port, tmp_path):
    port, dump = free_port(socket.SOCK_DGRAM), tmp_path / "dump"

    def has_dumped(address):
        stage.service.outputs.send("replies", "/mocap/ack", address)
        return address in dump.read_text()

    with (
        dump.open("w") as file,
        subprocess.Popen([program("oscdump"), "-L", str(port)], stdout=file) as oscdump,
    ):
        try:
            stage.open(f"[[osc]]\nto = {port}\nrate = 3\nframe_rate = 3")
            until(lambda: has_dumped("/first"))
            stage.perform("crouch")
            stage.service.send_status()
            until(lambda: has_dumped("/last"))
        finally:
            oscdump.terminate()
    lines = dump.read_text().replace("reach", "crouch").splitlines()
    assert {tuple(line.split()[1:3]) for line in lines} == {
        ("/mocap/1/frame", "iif"),
        ("/mocap/1/enter", "si"),
        ("/mocap/1/exit", "ssff"),
        ("/mocap/1/pose/crouch", "i"),
        ("/mocap/1/count/crouch", "i"),
        ("/mocap/1/pose", "s"),
        ("/mocap/1/held", "i"),
        ("/mocap/1/present", "i"),
        ("/mocap/1/match/crouch", "f"),
        ("/mocap/1/body/place", "ff"),
        ("/mocap/1/body/height", "f"),
        ("/mocap/1/body/spread", "f"),
        ("/mocap/1/body/speed", "f"),
        ("/mocap/status", "ifi"),
        ("/mocap/ack", "s"),
    }


def test_cues_are_sent_once_and_in_order(stage):
    receiver = stage.open('send = "cues"')
    stage.perform("reach")
    assert receiver.heard == [
        ("/mocap/1/pose/crouch", 0),
        ("/mocap/1/pose/reach", 0),
        ("/mocap/1/enter", "reach", 2),
        ("/mocap/1/pose/reach", 1),
        ("/mocap/1/count/reach", 1),
        ("/mocap/1/exit", "reach", "released", approx(1.1, abs=0.3), approx(1, abs=0.2)),
        ("/mocap/1/pose/reach", 0),
    ]


def test_every_frame_is_labelled_before_its_cues(stage):
    receiver = stage.open('send = ["frame", "cues"]')
    stage.perform("crouch")
    assert [number for number, *_ in receiver.at("/mocap/1/frame")] == list(range(3 * RATE))
    heard = receiver.heard
    address, number, index, _ = heard[heard.index(("/mocap/1/enter", "crouch", 1)) - 1]
    assert (address, index) == ("/mocap/1/frame", 1)
    assert RATE * 0.8 < number < RATE * 1.5


def test_state_is_sent_on_change_and_when_it_is_repeated(stage):
    receiver = stage.open('send = "state"')
    stage.perform("crouch")
    stage.service.outputs.send_state(again=True)
    assert receiver.at("/mocap/1/pose") == [("none",), ("crouch",), ("none",), ("none",)]
    assert receiver.at("/mocap/1/held") == [(0,), (1,), (0,), (0,)]
    assert receiver.at("/mocap/1/present") == [(0,), (1,), (1,)]


def test_pinned_names_are_the_ones_sent(stage):
    mapping = 'send = "cues"\nmap = { pose = "reach", address = "/{slug}/{index}" }'
    receiver = stage.open(mapping, '[poses.reach]\nslug = "up"\nindex = 7')
    stage.perform("reach")
    assert receiver.at("/mocap/1/enter") == [("up", 7)]
    assert receiver.at("/up/7") == [()]


def test_each_destination_has_its_own_rates(stage):
    slow = stage.receiver()
    settings = "[poses.crouch]\nmatch = true"
    usual = stage.open(f'[[osc]]\nto = "{slow.to}"\nrate = 5\nframe_rate = 10', settings)
    stage.perform("crouch")
    for address, rates in {
        "frame": (60, 10),
        "body/place": (30, 5),
        "match/crouch": (30, 5),
    }.items():
        sent = [len(receiver.at(f"/mocap/1/{address}")) / 3 for receiver in (usual, slow)]
        assert sent == approx(rates, rel=0.1)
    assert usual.at("/mocap/1/enter") == slow.at("/mocap/1/enter") == [("crouch", 1)]


@pytest.mark.parametrize(
    ("settings", "is_sent"), [("", True), ("[poses.reach]\nmatch = true", False)]
)
def test_matches_are_sent_for_the_named_poses_or_else_the_nearest(stage, settings, is_sent):
    receiver = stage.open('send = "match"', settings)
    stage.perform("crouch")
    assert bool(receiver.at("/mocap/1/match/crouch")) == is_sent


def test_a_match_rises_from_rest_and_is_zeroed_by_a_mute(stage):
    receiver = stage.open('send = "match"', "[poses.crouch]\nmatch = true")
    stage.perform("crouch", until=1.5)
    stage.service.set_mute(True)
    at_rest, *_, held, muted = (match for (match,) in receiver.at("/mocap/1/match/crouch"))
    assert (at_rest, held, muted) == (approx(0, abs=0.1), approx(1, abs=0.1), 0)


@pytest.mark.parametrize("none", [0, 3])
def test_wekinator_gets_the_class_as_a_float(stage, none):
    receiver = stage.open(f'send = "wekinator"\nwekinator_none = {none}')
    stage.perform("reach")
    heard = receiver.heard
    assert {(address, type(value)) for address, value in heard} == {("/wek/outputs", float)}
    assert [heard[n][1] for n in (0, len(heard) // 2, -1)] == [none, 2, none]


def test_the_body_is_measured_in_metres_and_seconds(stage):
    receiver = stage.open('send = "body"')
    random = np.random.default_rng(0)
    for number in range(RATE + 1):
        stage.show(random.permutation(REST + np.array([0.5 * number / RATE, 2, 0])))
    last = {address.rpartition("/")[2]: values for address, *values in receiver.heard}
    assert last == {
        "place": approx([0.5, 2], abs=0.06),
        "height": approx([1.7], abs=0.1),
        "spread": approx([np.sqrt(REST[:, :2].var(axis=0).sum())], abs=0.01),
        "speed": approx([0.5], abs=0.02),
    }


def test_nobody_has_no_body(stage):
    receiver = stage.open('send = "body"')
    for _ in range(RATE):
        stage.show([])
    assert receiver.heard == []


def test_a_destination_that_is_off_costs_the_others_nothing(stage, free_port, caplog):
    off = free_port(socket.SOCK_DGRAM)
    receiver = stage.open(settings=f"[[osc]]\nto = {off}")
    stage.perform("crouch")
    assert len(receiver.at("/mocap/1/frame")) == 3 * RATE
    assert [bool(sender.problem) for sender in stage.service.outputs.senders] == [True, False]
    assert caplog.text.count(f"OSC to 127.0.0.1:{off}") == 1
