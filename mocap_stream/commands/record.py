"""`mocap-stream record`"""

import math
import time
from pathlib import Path

import click

from mocap_stream.commands.options import NEW_FILE
from mocap_stream.commands.options.feed import feed_options
from mocap_stream.errors import RecordingError
from mocap_stream.feed.address import FeedAddress
from mocap_stream.signals import on_stop_signal


@click.command()
@click.option("-o", "--output", type=NEW_FILE, required=True, metavar="FILE.mocap")
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    help="Stop this long after the first frame, rather than at Ctrl-C.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@feed_options
def record(output: Path, seconds: float | None, force: bool, feed: FeedAddress) -> None:
    """Save every frame of the feed."""
    from mocap_stream.recordings.listening import record_feed
    from mocap_stream.recordings.session import Recorder

    if output.exists() and not force:
        raise RecordingError(f"{output} exists: give -o another name, or replace it with --force")
    deadline = math.inf

    def stop() -> None:
        nonlocal deadline
        deadline = -math.inf

    def is_over() -> bool:
        nonlocal deadline
        if seconds and recorder.frames and deadline == math.inf:
            deadline = time.monotonic() + seconds
        return time.monotonic() > deadline

    with on_stop_signal(stop), Recorder(output, overwrite=force) as recorder:
        record_feed(feed, recorder, is_over)
    if recorder.failure:
        raise RecordingError(recorder.failure)
    if not recorder.frames:
        raise RecordingError(f"no frame came from {feed.endpoint}, so nothing was saved")
    click.echo(recorder.summary(), err=True)
