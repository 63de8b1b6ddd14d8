"""`mocap-stream record`"""

import math
import signal
import time
from pathlib import Path

import click

from mocap_stream.commands.options import NEW_FILE
from mocap_stream.commands.options.feed import feed_options
from mocap_stream.errors import RecordingError
from mocap_stream.feed.address import FeedAddress

_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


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

    def stop(*_: object) -> None:
        nonlocal deadline
        deadline = -math.inf

    def is_over() -> bool:
        nonlocal deadline
        if seconds and recorder.frames and deadline == math.inf:
            deadline = time.monotonic() + seconds
        return time.monotonic() > deadline

    endings = [each for each in signal.Signals if each.name in _ENDINGS]
    earlier = [signal.getsignal(each) for each in endings]
    try:
        for ending, handler in zip(endings, earlier, strict=True):
            if ending.name != "SIGHUP" or handler != signal.SIG_IGN:  # as under nohup
                signal.signal(ending, stop)
        with Recorder(output, overwrite=force) as recorder:
            record_feed(feed, recorder, is_over)
    finally:
        for ending, handler in zip(endings, earlier, strict=True):
            signal.signal(ending, handler)
    if recorder.failure:
        raise RecordingError(recorder.failure)
    if not recorder.frames:
        raise RecordingError(f"no frame came from {feed.endpoint}, so nothing was saved")
    gaps = f"{recorder.missed:,} never arrived" if recorder.missed else "none is missing"
    click.echo(f"Saved {recorder.frames:,} frames as {output}; {gaps}", err=True)
