"""`--studio` and its options."""

import functools
from pathlib import Path

import click

from mocap_stream.commands.options import Command
from mocap_stream.osc.ports import Port
from mocap_stream.studio.place import DEFAULT_PORT, Place


def studio_options(command: Command) -> Command:
    """Gives the command `studio: Place | None`."""

    @click.option("--studio", is_flag=True, help="Offer the studio page, and print its address.")
    @click.option(
        "--studio-address",
        metavar="HOST:PORT",
        help=f"Where the studio listens; off loopback it needs a token.  "
        f"[default: 127.0.0.1:{DEFAULT_PORT}, or a free port]",
    )
    @click.option(
        "--studio-folder",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The only folder whose recordings the studio opens.  [default: the current one]",
    )
    @functools.wraps(command)
    def with_studio(
        *, studio: bool, studio_address: str | None, studio_folder: Path | None, **others: object
    ) -> None:
        place = None
        if studio_address:
            place = Place(*Port.parse(studio_address), folder=studio_folder or Path.cwd())
        elif studio or studio_folder:
            place = Place(folder=studio_folder or Path.cwd())
        command(studio=place, **others)

    return with_studio
