"""`mocap-stream bridge camera`. It is a package, so that it is not listed as a command itself."""

from contextlib import suppress
from pathlib import Path

import click

from mocap_stream.commands.options import EXISTING_FILE
from mocap_stream.commands.options.feed import feed_options
from mocap_stream.feed.address import FeedAddress
from mocap_stream.signals import interrupt, on_stop_signal


@click.command(context_settings={"show_default": True})
@click.argument("source", metavar="DEVICE_OR_VIDEO")
@feed_options
@click.option(
    "--background", type=EXISTING_FILE, help="A picture of the empty room from this camera."
)
@click.option(
    "--wait",
    type=click.IntRange(0, 600),
    default=5,
    metavar="SECONDS",
    help="Time to leave a camera's picture before the room is learned.",
)
@click.option("--speed", type=float, default=1.0, help="How fast a video plays.")
@click.option("--loop", is_flag=True, help="Play a video again and again.")
def camera(
    source: str, feed: FeedAddress, background: Path | None, wait: int, speed: float, loop: bool
) -> None:
    """Silhouettes from a webcam (0 is the first) or a video file."""
    from mocap_stream.bridges.camera import Video, watch
    from mocap_stream.feed.replay import in_sequence, play
    from mocap_stream.feed.sockets import Publisher

    if not speed > 0:
        raise click.BadParameter("give a number above 0", param_hint="--speed")
    is_device = source.isdecimal() or "://" in source or Path(source).is_char_device()
    if not is_device and not Path(source).is_file():
        raise click.UsageError(f"there is no file {source}: give a video, or a camera's number")
    patience = 0 if is_device else 2  # a file can wait for a slow subscriber
    with (
        suppress(KeyboardInterrupt),
        on_stop_signal(interrupt),
        Publisher(feed, patience) as publisher,
    ):
        if is_device:
            click.echo(f"Publishing on {publisher.endpoint}. Ctrl+C stops.", err=True)
            for frame in watch(int(source) if source.isdecimal() else source, background, wait):
                publisher.send(frame)
        else:
            sent = play(in_sequence([Video(Path(source), background)], loop=loop), publisher, speed)
            click.echo(f"Played {sent:,} frames on {publisher.endpoint}", err=True)
