"""`--feed`, for whatever publishes or subscribes."""

import functools

import click

from mocap_stream.commands.options import Command
from mocap_stream.feed.address import DEFAULT_ENDPOINT, FeedAddress


def feed_options(command: Command) -> Command:
    """Gives the command `feed: FeedAddress`."""

    @click.option(
        "--feed",
        metavar="ENDPOINT",
        default=DEFAULT_ENDPOINT,
        show_default=True,
        help="The feed's ZeroMQ endpoint.",
    )
    @functools.wraps(command)
    def with_feed(*, feed: str, **others: object) -> None:
        command(feed=FeedAddress(feed), **others)

    return with_feed
