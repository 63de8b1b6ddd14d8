"""A computer that runs out of something, or a user who has had enough: one line, and no loss."""

import os
import signal
import subprocess
import sys

import pytest

from mocap_stream.models.file import save_model
from mocap_stream.recordings import loading
from tests.results.takes import perform, save_take, taught

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs its limits and devices")

FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    save_model(taught("paper"), tmp_path / "show.model")
    save_take(tmp_path / "take.mocap", *perform([("none", 1), ("reach", 1)]))
    for name in ("old.c3d", "old.html"):
        (tmp_path / name).write_text("precious")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def command(line, prelude="pass", **options):
    script = f"{prelude}; from mocap_stream.commands import main; main()"
    program = [sys.executable, "-B", "-c", script, *line.split()]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    return subprocess.run(program, stderr=subprocess.PIPE, text=True, env=buffered, **options)


def signalled_while_saving(number):
    return f"import os; os.fsync = lambda _: os.kill(os.getpid(), {number})"


@pytest.mark.parametrize(
    "line",
    [
        "train take.mocap -o show.model --update",
        "convert take.mocap old.c3d --force",
        "report show.model take.mocap -o old.html",
    ],
)
def test_a_full_disk_leaves_every_file_as_it_was(run, folder, line):
    run("classify", "show.model", "take.mocap")  # so that the kernels need no saving
    before = contents(folder)
    assert command(line, FULL_DISK).stderr.splitlines()[-1].endswith(": File too large")
    assert contents(folder) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_conversion_leaves_every_file_as_it_was(folder, number):
    before = contents(folder)
    result = command("convert take.mocap old.c3d --force", signalled_while_saving(int(number)))
    assert result.stderr.strip() == "Aborted!"
    assert contents(folder) == before


def test_a_kill_while_saving_leaves_the_old_model(folder):
    before, kill = contents(folder), int(signal.SIGKILL)
    result = command("train take.mocap -o show.model --update", signalled_while_saving(kill))
    assert result.returncode == -kill
    assert before.items() <= contents(folder).items()


def test_a_full_stdout_is_one_line(folder):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = command("info show.model", stdout=full)
    assert result.stderr == "Error: No space left on device\n"


def test_a_reader_that_has_left_is_no_error_message(folder):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        assert "Error" not in command("classify show.model take.mocap", stdout=pipe).stderr


def test_too_little_memory_is_one_line(run, folder, monkeypatch):
    monkeypatch.setattr(loading, "describe_recording", lambda *_, **__: bytearray(2**60))
    assert "not enough memory" in run("info", "take.mocap", fails=True).stderr


def test_a_file_name_that_is_no_text_can_be_evaluated(run, folder):
    frames, spans = perform([("none", 1), ("reach", 1)])
    missed = [span._replace(label="crouch") for span in spans]
    take = save_take(folder / os.fsdecode(b"pli\xe9.mocap"), frames, missed)
    assert "pli?.mocap" in run("evaluate", "show.model", take, "--json").stdout
