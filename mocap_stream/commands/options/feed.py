"""`--feed` and its keys, for whatever publishes or subscribes."""

import functools
from pathlib import Path

import click

from mocap_stream.commands.options import EXISTING_FILE, Command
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
    @click.option(
        "--feed-key", type=EXISTING_FILE, help="This end's .key_secret file, to encrypt the feed."
    )
    @click.option(
        "--feed-trust",
        type=EXISTING_FILE,
        multiple=True,
        help="The other end's .key file. A publisher takes one for each subscriber.",
    )
    @functools.wraps(command)
    def with_feed(
        *, feed: str, feed_key: Path | None, feed_trust: tuple[Path, ...], **others: object
    ) -> None:
        keys = None
        if feed_key or feed_trust:
            from mocap_stream.feed.keys import load_keys

            keys = load_keys(feed_key, feed_trust)
        command(feed=FeedAddress(feed, keys), **others)

    return with_feed
