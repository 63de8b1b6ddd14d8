"""`--up`, `--units` and `--floor`, for whatever reads a recording or a capture system."""

import functools

import click

from mocap_stream.commands.options import Command


def space_options(command: Command) -> Command:
    """Gives the command `space`: the keywords `up`, `units` and `floor`, None where not given."""

    @click.option("--up", type=click.Choice("xyz", case_sensitive=False), help="The up axis.")
    @click.option(
        "--units", type=click.Choice(["mm", "cm", "m"], case_sensitive=False), help="The units."
    )
    @click.option("--floor", type=float, metavar="HEIGHT", help="The floor's height in metres.")
    @functools.wraps(command)
    def with_space(
        *, up: str | None, units: str | None, floor: float | None, **others: object
    ) -> None:
        command(space={"up": up, "units": units, "floor": floor}, **others)

    return with_space
