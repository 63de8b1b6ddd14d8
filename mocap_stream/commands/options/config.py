"""`--config` and `--performers`, for whatever recognises or trains."""

import functools
from pathlib import Path

import click

from mocap_stream.commands.options import EXISTING_FILE, Command


def config_options(command: Command) -> Command:
    """Gives the command `config: Config`."""

    @click.option("--config", type=EXISTING_FILE, help="A TOML file of settings.")
    @click.option(
        "--performers",
        type=click.IntRange(min=1),
        metavar="N",
        help="How many people are captured at once.  [default: 1]",
    )
    @functools.wraps(command)
    def with_config(*, config: Path | None, performers: int | None, **others: object) -> None:
        from msgspec.structs import replace

        from mocap_stream.config import Config, load_config
        from mocap_stream.settings import MAX_PERFORMERS

        if performers and performers > MAX_PERFORMERS:
            raise click.BadParameter(f"at most {MAX_PERFORMERS}", param_hint="--performers")
        loaded = load_config(config) if config else Config()
        command(config=replace(loaded, performers=performers or loaded.performers), **others)

    return with_config
