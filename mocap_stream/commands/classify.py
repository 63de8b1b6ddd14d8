import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mocap_stream.commands.options import EXISTING_FILE
from mocap_stream.commands.options.config import config_options
from mocap_stream.commands.options.rerun import controls_option, settings_for, steps_with_progress
from mocap_stream.commands.options.space import space_options

if TYPE_CHECKING:
    from mocap_stream.config import Config

_ROWS_PER_WRITE = 256


@click.command()
@click.argument("model_file", metavar="MODEL", type=EXISTING_FILE)
@click.argument("recording_file", metavar="RECORDING", type=EXISTING_FILE)
@click.option("--events", is_flag=True, help="Print the enter and exit cues, not every frame.")
@controls_option
@config_options
@space_options
def classify(
    model_file: Path,
    recording_file: Path,
    events: bool,
    controls: bool,
    config: "Config",
    space: dict[str, Any],
) -> None:
    """Print, as CSV, what `serve` would have sent for a recording."""
    from mocap_stream.models.file import load_model
    from mocap_stream.pipeline import Pipeline
    from mocap_stream.recordings.loading import load_recording
    from mocap_stream.results.rows import event_rows, frame_rows

    model, recording = load_model(model_file), load_recording(recording_file, **space)
    pipeline = Pipeline(model, settings_for(model, recording, config))
    is_on_screen = sys.stdout is not None and sys.stdout.isatty()
    steps = steps_with_progress(pipeline, recording, controls=controls, quiet=is_on_screen)
    rows = event_rows(steps) if events else frame_rows(steps)
    while text := "".join(islice(rows, _ROWS_PER_WRITE)):
        click.echo(text.encode(), nl=False)  # as bytes: UTF-8 whatever the console's code page
