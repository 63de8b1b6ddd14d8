"""The files in configs/, the config examples in the docs, and the containers' commands."""

import json
import re
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import yaml

from mocap_stream.config import Config, load_config
from mocap_stream.osc.message import encode
from mocap_stream.osc.settings import Destination, Mapping
from mocap_stream.settings import PoseSettings
from tools.rig import COMMAND, Ear, Served, until

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def home(run, tmp_path_factory):
    """As the image's working folder."""
    folder = tmp_path_factory.mktemp("home")
    run("demo", "--save", folder / "demo")
    return folder


@contextmanager
def started(command, log, folder=None):
    """Gives a function that reads what the process has printed."""
    with (
        log.open("wb") as file,
        subprocess.Popen(command, stdout=file, stderr=file, cwd=folder) as process,
    ):
        try:
            yield lambda: log.read_text("utf-8", "replace")
        finally:
            process.terminate()


def with_ports(name, ears, folder):
    """A copy of an example in which only the destinations differ."""
    ports = iter(ears)
    text = (ROOT / "configs" / name).read_text("utf-8")
    (folder / name).write_text(
        re.sub(r"127.0.0.1:\d+", lambda _: next(ports).address, text), "utf-8"
    )
    return folder / name


def test_the_dance_show_drives_its_three_programs(home, run, tmp_path):
    with Ear() as sound, Ear() as qlab, Ear() as resolume:
        config = with_ports("dance.toml", [sound, qlab, resolume], tmp_path)
        with Served("--config", config, "--model", home / "demo/dance.model") as served:
            run(
                "replay",
                home / "demo/dance.mocap",
                "--feed",
                served.feed,
                "--end",
                13,
                "--speed",
                2,
            )
            until(lambda: len(sound.all_of("/mocap/1/exit")) == 4)
    assert qlab.heard == [("/cue/10/start", []), ("/cue/20/start", []), ("/cue/20/stop", [])]
    opacities = [value for (value,) in resolume.all_of("/composition/layers/1/video/opacity")]
    assert opacities[0] < 0.1
    assert max(opacities) > 0.9


def test_the_rehab_session_counts_real_squats(data, run, tmp_path):
    names = ("deep_squat", "leg_raise", "shoulder_abduction")
    takes, model = [data / f"rehab/s01/{name}.c3d" for name in names], tmp_path / "patient.model"
    run("train", *takes, "-o", model)
    events = run("classify", model, takes[0], "--events", "--config", ROOT / "configs/rehab.toml")
    repetitions = takes[0].with_suffix(".labels.csv").read_text().count("deep_squat")
    assert events.stdout.count(",enter,deep_squat,") == repetitions


@pytest.mark.parametrize("page", ["configuration.md", "recipes.md"])
def test_the_examples_in_the_docs_load(page, tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    assert examples
    for example in examples:
        (tmp_path / "example.toml").write_text(example, "utf-8")
        assert load_config(tmp_path / "example.toml") != Config()


def test_every_key_is_documented():
    page = (ROOT / "docs/configuration.md").read_text("utf-8")
    tables = (Config, PoseSettings, Destination, Mapping)
    keys = {key for table in tables for key in table.__struct_fields__}
    assert keys <= set(re.findall(r"^\| `\[*(\w+)", page, re.M))


def test_pure_data_sounds_while_a_pose_is_held(program, free_port, tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    headless = ["-nogui", "-nosound", "-nomidi", "-noprefs", "-nrt", "-stderr"]
    command = [program("pd"), *headless, "-send", f"mocap-port {port}", ROOT / "configs/poses.pd"]
    with (
        started(command, tmp_path / "log") as printed,
        socket.socket(type=socket.SOCK_DGRAM) as out,
    ):
        until(lambda: "listening" in printed())
        out.connect(("127.0.0.1", port))
        out.send(encode("/mocap/2/enter", "crown", 4))
        out.send(encode("/mocap/1/enter", "grand-plie", 3))
        until(lambda: "sounding: 1" in printed())
        out.send(encode("/mocap/1/exit", "grand-plie", "released", 1.5, 0.5))
        until(lambda: "sounding: 0" in printed())
        assert printed().splitlines() == [
            f"listening: {port}",
            "enter: list grand-plie 3",
            "sounding: 1",
            "exit: list grand-plie released 1.5 0.5",
            "sounding: 0",
        ]


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_the_compose_file_is_valid_and_publishes_on_loopback_alone():
    command = ["docker-compose", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command, cwd=ROOT))["services"]
    assert set(services) == {"replay", "serve", "monitor"}
    hosts = {port.get("host_ip") for each in services.values() for port in each.get("ports", ())}
    assert hosts == {"127.0.0.1"}


def test_the_containers_commands_cue_the_dancer_and_pass_the_health_check(home, free_port):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    check = json.loads(re.search(r"HEALTHCHECK[^[]*(.*)", (ROOT / "Dockerfile").read_text())[1])
    ports = {"5555": free_port(), **{n: free_port(socket.SOCK_DGRAM) for n in ("9000", "9001")}}
    place = re.compile(r"(?:0\.0\.0\.0|127\.0\.0\.1|replay(?=:5555)|monitor(?=:9000)):(\d+)")

    def on_loopback(words):
        return [*COMMAND, *(place.sub(lambda at: f"127.0.0.1:{ports[at[1]]}", w) for w in words)]

    def is_healthy():
        return subprocess.run(on_loopback(check[1:]), capture_output=True).returncode == 0

    assert not is_healthy()
    with ExitStack() as stack:
        printed = {
            name: stack.enter_context(started(on_loopback(each["command"]), home / name, home))
            for name, each in services.items()
        }
        until(lambda: "/mocap/1/enter arabesque 2" in printed["monitor"]())
        assert is_healthy()
