import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mocap_stream.commands.options import EXISTING_FILE
from mocap_stream.commands.options.config import config_options
from mocap_stream.commands.options.space import space_options

if TYPE_CHECKING:
    from mocap_stream.config import Config


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@config_options
@space_options
def info(file: Path, as_json: bool, config: "Config", space: dict[str, Any]) -> None:
    """Describe a recording, a silhouette library, or a model with its OSC addresses."""
    if file.suffix.lower() == ".model":
        from mocap_stream.models.file import load_outline
        from mocap_stream.results.facts import describe_model, model_facts

        facts, describe = model_facts(load_outline(file), config), describe_model
    elif file.suffix.lower() == ".library":
        from mocap_stream.silhouettes.file import describe_library

        facts, describe = describe_library(file), _lines
    else:
        from mocap_stream.recordings.loading import describe_recording

        facts, describe = describe_recording(file, **space), _lines
    text = json.dumps(facts, indent=2) if as_json else describe(facts)
    click.echo(text.encode(errors="replace"))


def _lines(facts: dict[str, Any]) -> str:
    return "\n".join(f"{name}: {_plain(value)}" for name, value in facts.items())


def _plain(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value))
    if isinstance(value, float):
        return f"{value:.6g}"
    return "unknown" if value is None else str(value)
