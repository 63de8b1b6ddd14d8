import socket
import subprocess

import psutil

from mocap_stream.models.file import save_model
from tests.teaching.live.bodies import taught
from tools.benchmarks.harness.pages import stalled_page
from tools.rig import COMMAND, until


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def web_server(show):
    children = psutil.Process(show.served.process.pid).children(recursive=True)
    (server,) = [each for each in children if each.net_connections("tcp")]
    return server


def test_the_learner_and_the_web_server_end_with_a_killed_service(show):
    with show.serving("--teach"), stalled_page(show.url):
        children = psutil.Process(show.served.process.pid).children(recursive=True)
        assert len(children) >= 2
        show.served.process.kill()
        until(lambda: all(map(has_ended, children)))


def test_cues_go_on_while_the_web_server_is_frozen_and_after_it_dies(show):
    save_model(taught("crouch"), show.model)
    with show.serving(), show.dancing() as dancer, stalled_page(show.url):
        until(lambda: show.all_of("/mocap/1/frame"))
        server = web_server(show)
        server.suspend()
        try:
            dancer.repeat("crouch")
            dancer.repeat("crouch")
            until(lambda: show.all_of("/mocap/1/count/crouch") == [[1], [2]])
        finally:
            server.kill()
        until(lambda: "the studio has stopped" in show.served.log)
        dancer.take("crouch")
        until(lambda: show.all_of("/mocap/1/count/crouch") == [[1], [2], [3]])


def test_a_busy_port_is_named(show):
    save_model(taught("crouch"), show.model)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        options = ["--feed", show.feed, "--osc", address, "--control", "off"]
        command = [*COMMAND, "serve", "--model", show.model, *options, "--studio-address", address]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == 1
    assert f"cannot listen on {address}" in ended.stderr.splitlines()[-1]
    assert "Traceback" not in ended.stderr
