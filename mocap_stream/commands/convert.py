"""`mocap-stream convert`"""

from pathlib import Path
from typing import Any

import click

from mocap_stream.commands.options import EXISTING_FILE, NEW_FILE
from mocap_stream.commands.options.space import space_options
from mocap_stream.signals import interrupt, on_stop_signal


@click.command()
@click.argument("source", metavar="IN", type=EXISTING_FILE)
@click.argument("target", metavar="OUT", type=NEW_FILE)
@click.option(
    "--to-up",
    type=click.Choice("yz", case_sensitive=False),
    default="z",
    show_default=True,
    help="The up axis of a C3D or TRC file. OpenSim expects y.",
)
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
@space_options
def convert(source: Path, target: Path, to_up: str, force: bool, space: dict[str, Any]) -> None:
    """Save a recording as .c3d, .trc or .mocap."""
    from mocap_stream.errors import RecordingError
    from mocap_stream.recordings.loading import load_recording
    from mocap_stream.recordings.writing import save_recording

    if target.exists() and target.samefile(source):
        raise RecordingError(f"{target} is the recording itself: give OUT another name")
    if target.exists() and not force:
        raise RecordingError(f"{target} exists: give OUT another name, or replace it with --force")
    recording = load_recording(source, **space)
    with on_stop_signal(interrupt):  # so that no half-written draft is left behind
        save_recording(recording, target, up=to_up, progress=True)
    click.echo(f"Saved {len(recording):,} frames as {target}", err=True)
