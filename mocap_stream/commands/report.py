import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mocap_stream.commands.options import EXISTING_FILE, NEW_FILE
from mocap_stream.commands.options.config import config_options
from mocap_stream.commands.options.rerun import controls_option, settings_for, steps_with_progress
from mocap_stream.commands.options.space import space_options
from mocap_stream.errors import MocapError

if TYPE_CHECKING:
    from mocap_stream.config import Config

log = logging.getLogger(__name__)


@click.command()
@click.argument("model_file", metavar="MODEL", type=EXISTING_FILE)
@click.argument("recording_file", metavar="RECORDING", type=EXISTING_FILE)
@click.option(
    "-o",
    "--output",
    "outputs",
    type=NEW_FILE,
    multiple=True,
    required=True,
    help="FILE.html for the page, FILE.csv for its rows. Repeat it for both.",
)
@click.option("--force", is_flag=True, help="Replace a CSV file that exists.")
@controls_option
@config_options
@space_options
def report(
    model_file: Path,
    recording_file: Path,
    outputs: tuple[Path, ...],
    force: bool,
    controls: bool,
    config: "Config",
    space: dict[str, Any],
) -> None:
    """Summarise a session: a timeline, repetitions, hold times and scores."""
    from mocap_stream.models.file import load_model
    from mocap_stream.pipeline import Pipeline
    from mocap_stream.recordings.loading import load_recording
    from mocap_stream.results.report import report_page
    from mocap_stream.results.summary import movements, movements_csv
    from mocap_stream.saving import replacing

    for output in outputs:
        _check(output, recording_file, force=force)
    model, recording = load_model(model_file), load_recording(recording_file, **space)
    pipeline = Pipeline(model, settings_for(model, recording, config))
    steps = steps_with_progress(pipeline, recording, controls=controls)
    events = [event for step in steps for event in step.events]
    for output in outputs:
        with replacing(output) as file:
            if output.suffix.lower() == ".csv":
                file.write(movements_csv(movements(events)))
            else:
                page = report_page(pipeline, recording, events, model_file.name, controls=controls)
                file.write(page.encode(errors="replace"))
        log.info("Saved %s", output)


def _check(output: Path, recording: Path, *, force: bool) -> None:
    if output.suffix.lower() not in (".html", ".htm", ".csv"):
        raise MocapError(f"{output} is no name for a report: end it in .html or .csv")
    if not output.parent.is_dir():
        raise MocapError(f"there is no folder {output.parent}: make it, or save elsewhere")
    if output.exists() and output.samefile(recording):
        raise MocapError(f"{output} is the recording itself: give -o another name")
    # Recordings and label files are CSV too.
    if output.exists() and output.suffix.lower() == ".csv" and not force:
        raise MocapError(f"{output} exists: give -o another name, or replace it with --force")
