"""`mocap-stream serve`"""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mocap_stream.commands.options import EXISTING_FILE, NEW_FILE
from mocap_stream.commands.options.config import config_options
from mocap_stream.commands.options.feed import feed_options
from mocap_stream.commands.options.studio import studio_options
from mocap_stream.errors import RecordingError
from mocap_stream.feed.address import FeedAddress
from mocap_stream.osc.ports import DEFAULT_CONTROL, DEFAULT_OUTPUT, Port
from mocap_stream.studio.place import Place

if TYPE_CHECKING:
    from mocap_stream.config import Config


@click.command()
@click.option("--model", type=NEW_FILE, help="The poses to recognise.")
@click.option(
    "--osc",
    metavar="HOST:PORT",
    multiple=True,
    help=f"Where to send, in place of the config's. Repeatable.  [default: {DEFAULT_OUTPUT}]",
)
@click.option(
    "--control",
    metavar="HOST:PORT",
    help=f"Where to take control messages, or `off`.  [default: {DEFAULT_CONTROL}]",
)
@click.option("--teach", is_flag=True, help="Allow the model to be changed, or a missing one made.")
@click.option(
    "--record", type=NEW_FILE, metavar="FILE.mocap", help="Save the feed and the controls."
)
@click.option("--force", is_flag=True, help="Replace the file of --record if it exists.")
@click.option("--library", type=EXISTING_FILE, help="Send the 3D joints of each silhouette.")
@studio_options
@config_options
@feed_options
def serve(
    model: Path | None,
    osc: tuple[str, ...],
    control: str | None,
    teach: bool,
    record: Path | None,
    force: bool,
    library: Path | None,
    studio: Place | None,
    config: "Config",
    feed: FeedAddress,
) -> None:
    """Recognise poses in the feed, and send cues over OSC."""
    from mocap_stream.service.extras import Extras
    from mocap_stream.service.process import run_until_stopped
    from mocap_stream.service.running import serve_until

    config = _with_flags(config, osc, control)
    source = click.get_current_context().get_parameter_source("feed")
    if config.feed and source is click.ParameterSource.DEFAULT:
        feed = dataclasses.replace(feed, endpoint=config.feed)
    model = model or (Path(config.model) if config.model else None)
    library = library or (Path(config.library) if config.library else None)
    if not model and (teach or not library):
        raise click.UsageError("give --model, or `model` in the config")
    if record and record.exists() and not force:
        raise RecordingError(
            f"{record} exists: choose another --record, or replace it with --force"
        )
    extras = Extras(model if teach else None, library, studio, record, force)
    run_until_stopped(lambda stop: serve_until(stop, model, config, feed, extras))


def _with_flags(config: "Config", osc: tuple[str, ...], control: str | None) -> "Config":
    """A destination that the config has too keeps its mappings."""
    from msgspec.structs import replace

    from mocap_stream.osc.settings import Destination

    known = {destination.port: destination for destination in config.osc}
    ports = dict.fromkeys(map(Port.parse, osc))
    chosen = [known.get(port) or Destination(to=str(port)) for port in ports]
    destinations = chosen or config.osc or [Destination(to=DEFAULT_OUTPUT)]
    return replace(config, osc=destinations, control=control or config.control)
