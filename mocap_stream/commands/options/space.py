"""`--up`, `--units` and `--floor`, for whatever reads a recording or a capture system."""

import functools

import click

from mocap_stream.commands.options import Command

_AXES = ["x", "y", "z"]
_UNITS = click.option(
    "--units", type=click.Choice(["mm", "cm", "m"], case_sensitive=False), help="The units."
)
_FLOOR = click.option("--floor", type=float, metavar="HEIGHT", help="The floor's height in metres.")
_RATE = click.option("--rate", type=float, metavar="HZ", help="For a CSV that has no times.")


def capture_space_options(command: Command, axes: list[str] = _AXES) -> Command:
    """Gives the command `space`: the keywords `up`, `units` and `floor`, None where not given."""

    @click.option("--up", type=click.Choice(axes, case_sensitive=False), help="The up axis.")
    @_UNITS
    @_FLOOR
    @functools.wraps(command)
    def with_space(
        *, up: str | None, units: str | None, floor: float | None, **others: object
    ) -> None:
        command(space={"up": up, "units": units, "floor": floor}, **others)

    return with_space


def space_options(command: Command) -> Command:
    """The same for recordings, where `space` holds the keywords of `load_recording`."""

    @_RATE
    @functools.wraps(command)
    def with_rate(*, space: dict[str, object], rate: float | None, **others: object) -> None:
        command(space=space if rate is None else {**space, "rate": rate}, **others)

    return capture_space_options(with_rate, [*_AXES, "-x", "-y", "-z"])
