import csv
import itertools
import json
import re
import signal
import socket
import subprocess
from contextlib import contextmanager

import msgpack
import psutil
import pytest
import zmq

import mocap_stream as ms
from mocap_stream.feed.message import encode
from tests.recognition.mover import KICK, OVERHEAD, perform, taught, visit
from tests.results.takes import beside, save_take
from tools.rig import COMMAND, Ear, Served, free_feed, free_port, repeating, until


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("serve") / "show.model"
    ms.save_model(taught(kick=KICK, overhead=OVERHEAD), path)
    return path


@contextmanager
def publishing(endpoint):
    with zmq.Context() as context, context.socket(zmq.XPUB) as feed:
        feed.linger = 1000
        feed.bind(endpoint)
        assert feed.poll(60_000)
        yield feed


def send_in_step(feed, ear, frames):
    """Each frame waits for its answer, so that none is skipped however busy the machine is."""
    for frame in frames:
        since = len(ear.heard)
        feed.send(frame if isinstance(frame, bytes) else encode(frame))
        until(
            lambda since=since: any(a == "/mocap/1/frame" for a, _ in ear.heard[since:]), pause=1e-4
        )


def rows(result):
    return list(csv.DictReader(result.stdout.splitlines()))


@pytest.mark.parametrize("method", ["robust", "paper"])
def test_oscdump_hears_what_classify_prints(data, run, program, tmp_path, method):
    takes, model = sorted((data / "rehab" / "s01").glob("*.c3d")), tmp_path / "s01.model"
    take, port, dump = takes[0], free_port(socket.SOCK_DGRAM), tmp_path / "dump.txt"
    run("train", *takes, "-o", model, "--method", method)
    slugs = {pose.index: pose.slug for pose in ms.load_model(model).poses} | {0: "none"}
    expected = [row["label"] for row in rows(run("classify", model, take))][:700]

    def heard(pattern):
        return re.findall(pattern, dump.read_text())

    # A stall on a busy machine skips frames, rightly; the claim is about a run without any.
    for _ in range(3):
        command = [program("oscdump"), "-L", str(port)]
        with dump.open("w") as out, subprocess.Popen(command, stdout=out) as oscdump:
            try:
                with Served("--model", model, "--osc", port) as served:
                    until(lambda: heard("/mocap/status"))
                    replay = ["replay", take, "--end", "7", "--speed", "2", "--feed", served.feed]
                    subprocess.run([*COMMAND, *replay], check=True)
                    until(lambda: heard(r"/mocap/1/frame iif 699 "))
                    has_skipped = "Fell behind" in served.log
            finally:
                oscdump.terminate()
        if not has_skipped:
            break
    frames = heard(r"/mocap/1/frame iif (\d+) (\d+)")
    assert [(int(number), slugs[int(index)]) for number, index in frames] == [*enumerate(expected)]
    assert heard(r'/mocap/1/enter si "(\w+)"') == ["deep_squat"] * 3


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_stopping_exits_the_held_pose(model, ending):
    with (
        Ear() as ear,
        Served("--model", model, "--osc", ear.address) as served,
        publishing(served.feed) as feed,
    ):
        send_in_step(feed, ear, perform((KICK, 0.6, 0.3)))
        served.process.send_signal(ending)
        assert served.process.wait(30) == 0
        assert until(lambda: ear.all_of("/mocap/1/exit"))[0][:2] == ["kick", "stopped"]
        until(lambda: ear.all_of("/mocap/1/pose/kick") == [[0], [1], [0]])


def test_a_lesson_is_saved_though_every_process_is_told_to_stop(tmp_path):
    path = tmp_path / "new.model"
    with (
        Ear() as ear,
        Served("--model", path, "--teach", "--osc", ear.address) as served,
        publishing(served.feed) as feed,
    ):
        served.command(ear, "/mocap/teach/start", "kick")
        send_in_step(feed, ear, perform(*visit(KICK)))
        for child in psutil.Process(served.process.pid).children():
            child.terminate()
        assert served.command(ear, "/mocap/teach/stop") is None
    assert [pose.label for pose in ms.load_model(path).poses] == ["kick"]


def test_an_empty_frame_is_none_and_a_bad_one_is_counted(model):
    with (
        Ear() as ear,
        Served("--model", model, "--osc", ear.address) as served,
        publishing(served.feed) as feed,
    ):
        feed.send(b"not a frame")
        send_in_step(feed, ear, [msgpack.packb({"frame": 7, "markers": [], "other": 1})])
        assert ear.all_of("/mocap/1/frame") == [[7, 0, 0.0]]
        served.process.terminate()
        until(lambda: "1 frames: 0 skipped, 1 malformed" in served.log)


def test_a_feed_in_other_units_is_pointed_out(model):
    frames = [ms.Frame(f.number, f.time, 1000 * f.markers) for f in perform(*visit(KICK))]
    with (
        Ear() as ear,
        Served("--model", model, "--osc", ear.address) as served,
        publishing(served.feed) as feed,
    ):
        send_in_step(feed, ear, frames)
        assert until(lambda: "units" in served.log, 10)


@pytest.mark.parametrize("step", [0, 10], ids=["standing still", "in milliseconds"])
def test_a_time_that_counts_no_seconds_is_pointed_out(model, step):
    frames = (ms.Frame(number, number * step, []) for number in itertools.count())
    with (
        Ear() as ear,
        Served("--model", model, "--osc", ear.address) as served,
        publishing(served.feed) as feed,
        repeating(lambda: send_in_step(feed, ear, [next(frames)])),
    ):
        assert until(lambda: "`time` must count seconds" in served.log, 20)


def test_controls_are_answered_and_the_model_is_locked(model):
    before = model.read_bytes()
    with Ear() as ear, Served("--model", model, "--osc", ear.address) as served:
        assert served.command(ear, "/mocap/mute", 1.0) is None
        assert served.command(ear, "/mocap/reset") is None
        assert "no scene" in served.command(ear, "/mocap/scene", "bows")
        assert "whole number" in served.command(ear, "/mocap/mute", "yes")
        assert "--teach" in served.command(ear, "/mocap/forget", "kick")
        assert served.command(ear, "/mocap/test", "overhead") is None
        assert ear.all_of("/mocap/1/pose/overhead") == [[0], [1], [0]]
        ping = [*COMMAND, "monitor", "--ping", str(served.control_port)]
        assert subprocess.check_output(ping, text=True).startswith("/mocap/status 0 ")
    assert model.read_bytes() == before


def test_a_recorded_show_gives_the_same_labels_and_cues_again(model, run, tmp_path):
    saved, frames = tmp_path / "show.mocap", perform(*visit(KICK, OVERHEAD, KICK))
    for frame in frames:
        frame.time += 5000
    with Ear() as ear:
        with (
            Served("--model", model, "--osc", ear.address, "--record", saved) as served,
            publishing(served.feed) as feed,
        ):
            send_in_step(feed, ear, frames[:260])
            served.command(ear, "/mocap/mute", 1)
            send_in_step(feed, ear, frames[260:500])
            served.command(ear, "/mocap/mute", 0)
            send_in_step(feed, ear, frames[500:])
        live = [index for _, index, _ in ear.all_of("/mocap/1/frame")]
    again = ms.classify(ms.load_model(model), ms.load_recording(saved))
    assert again.indices[:, 0].tolist() == live
    cues = [event.pose.slug for event in again.events if event.kind == "enter"]
    assert cues == [slug for slug, _ in ear.all_of("/mocap/1/enter")] == ["kick", "kick"]
    assert json.loads(run("info", saved, "--json").stdout)["frames"] == len(frames)


def test_two_performers_get_their_own_cues(model):
    frames = beside(perform(*visit(KICK)), perform(*visit(OVERHEAD)))
    with (
        Ear() as ear,
        Served("--model", model, "--osc", ear.address, "--performers", 2) as served,
        publishing(served.feed) as feed,
    ):
        send_in_step(feed, ear, frames)
        cues = [ear.all_of(f"/mocap/{number}/enter") for number in (1, 2)]
        assert cues == [[["kick", 1]], [["overhead", 2]]]


def test_monitor_prints_what_arrives(model, tmp_path):
    port, out = free_port(socket.SOCK_DGRAM), tmp_path / "out.txt"
    take = save_take(tmp_path / "take.mocap", perform(*visit(KICK)))
    command = [*COMMAND, "monitor", "--osc", str(port), "--cues"]
    with out.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as monitor:
        try:
            until(out.read_text)
            with Served("--model", model, "--osc", port) as served:
                subprocess.run([*COMMAND, "replay", take, "--feed", served.feed], check=True)
                until(lambda: "exit" in out.read_text())
        finally:
            monitor.terminate()
    assert monitor.returncode == 0
    assert out.read_text().splitlines()[1] == "/mocap/1/enter kick 1"


def test_mistakes_get_one_clear_line(model, run, tmp_path):
    config, quiet = tmp_path / "show.toml", ["--feed", free_feed()]
    config.write_text("[poses.kik]\nhold = 1\n")
    with Ear() as busy:
        port = free_port(socket.SOCK_DGRAM)
        good = ["--model", model, "--osc", port]
        for options, said in [
            ([], "--model"),
            (["--model", tmp_path / "missing.model"], "does not exist"),
            (["--model", config], "not a model"),
            ([*good, "--control", busy.port], "--control"),
            ([*good, "--control", port], "both"),
            ([*good, "--osc", "nine thousand"], "HOST:PORT"),
            ([*good, "--config", config], "no pose 'kik'"),
            ([*good, "--record", model], "exists"),
        ]:
            assert said in run("serve", *quiet, *options, fails=True).stderr.splitlines()[-1]
