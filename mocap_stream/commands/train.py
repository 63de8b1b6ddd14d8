import functools
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from mocap_stream.commands.options import NEW_FILE
from mocap_stream.commands.options.config import config_options
from mocap_stream.commands.options.space import space_options
from mocap_stream.errors import ModelError

if TYPE_CHECKING:
    from mocap_stream.config import Config

_MOST_ADVICE = 20

log = logging.getLogger(__name__)


@click.command()
@click.argument("recordings", nargs=-1, metavar="[LABEL=]RECORDING...")
@click.option("-o", "--output", type=NEW_FILE, required=True, metavar="MODEL", help="The model.")
@click.option(
    "--method",
    type=click.Choice(["robust", "paper"]),
    help="How to recognise.  [default: robust, or with --update the model's own]",
)
@click.option("--resolution", type=int, metavar="J", help="The paper's 2^J bins.  [default: 4]")
@click.option("--update", is_flag=True, help="Add to the model, keeping its slugs and indices.")
@click.option(
    "--forget", multiple=True, metavar="POSE", help="With --update: drop this pose first."
)
@click.option("--force", is_flag=True, help="Replace the model, and lose what it was taught.")
@config_options
@space_options
def train(
    recordings: tuple[str, ...],
    output: Path,
    method: Literal["robust", "paper"] | None,
    resolution: int | None,
    update: bool,
    forget: tuple[str, ...],
    force: bool,
    config: "Config",
    space: dict[str, Any],
) -> None:
    """Learn poses from recordings.

    Each recording has a label file beside it (take.labels.csv for take.c3d), or is given as
    LABEL=FILE: a trial of that one pose.
    """
    from tqdm import tqdm

    from mocap_stream.models.file import load_model, save_model
    from mocap_stream.recognition.methods import method_of
    from mocap_stream.results.facts import describe_model, model_facts
    from mocap_stream.teaching import edits, training

    if update and force:
        raise click.UsageError("--update keeps the model and --force discards it: choose one")
    if forget and not update:
        raise click.UsageError("--forget changes a model that exists: add --update")
    if not update:
        _check_free(output, force=force)
    earlier = functools.reduce(edits.forget, forget, load_model(output)) if update else None
    # `take*` in a shell also lists the label files.
    takes = [_take(text) for text in recordings if not text.lower().endswith(".labels.csv")]
    given = click.get_current_context().params
    with tqdm(takes, unit="take", disable=None, leave=False) as progress:
        model = training.train(
            progress,
            model=earlier,
            method=method,
            resolution=resolution,
            settings=config if given["config"] or given["performers"] else None,
            **space,
        )
    facts = model_facts(model, config)
    save_model(model, output)
    log.info("Saved %s", output)
    click.echo(describe_model(facts).encode())  # as bytes: any label, whatever the code page
    advice = method_of(model).advice(model)
    for sentence in advice[:_MOST_ADVICE]:
        log.warning("Note: %s", sentence)
    if len(advice) > _MOST_ADVICE:
        log.warning("... and %d more notes", len(advice) - _MOST_ADVICE)


def _check_free(output: Path, *, force: bool) -> None:
    if not output.parent.is_dir():
        raise ModelError(f"there is no folder {output.parent}: make it, or save elsewhere")
    if output.suffix.lower() != ".model":  # so that a slip never replaces a recording
        raise ModelError(f"{output} is no name for a model: use -o {output.stem}.model")
    if output.exists() and not force:
        raise ModelError(f"{output} exists: add to it with --update, or replace it with --force")


def _take(text: str) -> Path | tuple[str, Path]:
    label, equals, file = text.partition("=")
    if not equals or Path(text).is_file():
        return Path(text)
    # Under an ASCII locale, what a UTF-8 terminal sent arrives undecoded.
    label = label.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return label, Path(file).expanduser()  # not every shell expands ~ after =
