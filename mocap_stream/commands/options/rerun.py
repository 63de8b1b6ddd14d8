"""What the commands that run a recording through a model have in common."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from mocap_stream.models.model import Model
    from mocap_stream.pipeline import Pipeline, Step
    from mocap_stream.recordings.loading import Recording
    from mocap_stream.settings import Settings

log = logging.getLogger(__name__)

controls_option = click.option(
    "--controls/--no-controls",
    default=True,
    show_default=True,
    help="Follow the operator's control messages, such as mute, that a .mocap file keeps.",
)


def settings_for(model: "Model", recording: "Recording", config: "Settings") -> "Settings":
    """`--config` if it was given, or else the settings that were saved with the recording."""
    from msgspec.structs import replace

    from mocap_stream.models.repertoire import check_names
    from mocap_stream.results.rerun import recorded_settings

    given = click.get_current_context().params
    if given["config"] or not recording.settings:
        check_names(model, config)
        return config
    log.info("Using the settings saved in %s", recording.path)
    saved = recorded_settings(recording)
    return replace(saved, performers=given["performers"] or saved.performers)


def steps_with_progress(
    pipeline: "Pipeline", recording: "Recording", *, controls: bool, quiet: bool = False
) -> Iterator["Step"]:
    from tqdm import tqdm

    from mocap_stream.results.rerun import rerun

    steps = rerun(pipeline, recording, controls=controls)
    yield from tqdm(
        steps, total=len(recording), unit="frame", disable=quiet or None, leave=False, delay=1
    )
