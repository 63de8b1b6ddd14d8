"""`mocap-stream replay`"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mocap_stream.commands.options import EXISTING_FILE
from mocap_stream.commands.options.feed import feed_options
from mocap_stream.commands.options.space import space_options
from mocap_stream.errors import RecordingError
from mocap_stream.feed.address import FeedAddress
from mocap_stream.signals import interrupt, on_stop_signal

if TYPE_CHECKING:
    from mocap_stream.frames import Frame

_PATIENCE_SECONDS = 2.0
_MOST_FAULTS = 1000


@click.command()
@click.argument("paths", metavar="RECORDING...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--speed", type=float, default=1.0, metavar="X", help="Times real time.")
@click.option("--loop", is_flag=True, help="Play again and again.")
@click.option("--start", type=float, default=0.0, metavar="SECONDS", help="Begin here in each.")
@click.option("--end", type=float, default=math.inf, metavar="SECONDS", help="End here in each.")
@click.option(
    "--hide",
    type=click.IntRange(0, _MOST_FAULTS),
    default=0,
    metavar="N",
    help="Hide N markers at all times.",
)
@click.option(
    "--ghosts",
    type=click.IntRange(0, _MOST_FAULTS),
    default=0,
    metavar="N",
    help="Add N stray reflections at all times.",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Gives other hidden markers and ghosts.",
)
@feed_options
@space_options
def replay(
    paths: tuple[Path, ...],
    speed: float,
    loop: bool,
    start: float,
    end: float,
    hide: int,
    ghosts: int,
    seed: int,
    feed: FeedAddress,
    space: dict[str, Any],
) -> None:
    """Publish recordings as if they were live."""
    from tqdm.contrib.logging import tqdm_logging_redirect

    from mocap_stream.feed.faults import disturb
    from mocap_stream.feed.replay import in_sequence, play
    from mocap_stream.feed.sockets import Publisher
    from mocap_stream.recordings.loading import load_recording

    if not speed > 0:
        raise click.BadParameter("give a number above 0", param_hint="--speed")
    takes = [load_recording(path, **space) for path in paths]
    total = sum(max(min(take.duration, end) - max(start, 0), 0) * take.rate for take in takes)
    if not (start < end and start < max(take.duration for take in takes) + 1e-9):
        raise RecordingError(f"there is nothing to play from {start:g} s: check --start and --end")
    frames = _as_replayed(in_sequence(takes, loop=loop, start=start, end=end))
    with (
        suppress(KeyboardInterrupt),
        on_stop_signal(interrupt),
        Publisher(feed, _PATIENCE_SECONDS) as publisher,
        tqdm_logging_redirect(
            disturb(frames, hide=hide, ghosts=ghosts, seed=seed),
            total=None if loop else round(total),
            unit=" frames",
            disable=None,
        ) as progress,
    ):
        sent = play(progress, publisher, speed)
        progress.close()
        click.echo(f"Played {sent:,} frames on {publisher.endpoint}", err=True)


def _as_replayed(frames: Iterable["Frame"]) -> Iterator["Frame"]:
    for frame in frames:
        frame.source = "replay"
        yield frame
