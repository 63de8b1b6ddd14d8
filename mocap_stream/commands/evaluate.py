from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mocap_stream.commands.options import EXISTING_FILE, NEW_FILE
from mocap_stream.commands.options.config import config_options
from mocap_stream.commands.options.rerun import settings_for
from mocap_stream.commands.options.space import space_options
from mocap_stream.errors import MocapError

if TYPE_CHECKING:
    from mocap_stream.config import Config


@click.command()
@click.argument("model_file", metavar="MODEL", type=EXISTING_FILE)
@click.argument("files", metavar="RECORDING...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--picture", type=NEW_FILE, help="Also draw the confusion, as .png, .svg or .pdf.")
@config_options
@space_options
def evaluate(
    model_file: Path,
    files: tuple[Path, ...],
    as_json: bool,
    picture: Path | None,
    config: "Config",
    space: dict[str, Any],
) -> None:
    """Measure accuracy, confusion, and missed and false cues against label files."""
    from msgspec import json
    from tqdm import tqdm

    from mocap_stream.models.file import load_model
    from mocap_stream.recordings.loading import load_recording
    from mocap_stream.results import evaluation
    from mocap_stream.results.evaluation_text import describe_evaluation

    if picture and picture.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise MocapError(f"{picture} is no name for a picture: end it in .png, .svg or .pdf")
    if picture and not picture.parent.is_dir():
        raise MocapError(f"there is no folder {picture.parent}: make it, or save elsewhere")
    if picture and not find_spec("matplotlib"):
        raise MocapError(
            "--picture needs matplotlib: in the project's folder, pip install '.[plot]'"
        )
    model = load_model(model_file)
    takes = [file for file in files if not file.name.lower().endswith(".labels.csv")]
    if not takes:
        raise MocapError("give the recordings: their label files are found beside them")
    with tqdm(takes, unit="take", disable=None, leave=False) as progress:
        recordings = (load_recording(file, **space) for file in progress)
        result = evaluation.evaluate_each(
            model, ((each, settings_for(model, each, config)) for each in recordings)
        )
    click.echo(
        json.format(json.encode(result)) if as_json else describe_evaluation(result).encode()
    )
    if picture:
        from mocap_stream.results.evaluation_picture import draw_confusion

        draw_confusion(result, picture)
