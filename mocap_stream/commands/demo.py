"""`mocap-stream demo`"""

import math
from contextlib import suppress
from pathlib import Path

import click

from mocap_stream.osc.ports import Port
from mocap_stream.signals import interrupt, on_stop_signal


@click.command()
@click.option("--seconds", type=float, metavar="N", help="Stop after playing for this long.")
@click.option(
    "--osc", metavar="HOST:PORT", multiple=True, help="Also send all the OSC here; may be repeated."
)
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Instead of playing, save the takes, their labels and the model.",
)
def demo(seconds: float | None, osc: tuple[str, ...], save: Path | None) -> None:
    """Show a synthetic dancer's cues, with no files or hardware."""
    if seconds is not None and not seconds > 0:
        raise click.BadParameter("give a number above 0", param_hint="--seconds")
    if save and (seconds or osc):
        raise click.UsageError("--save plays nothing: leave out --seconds and --osc")
    outputs = [Port.parse(each) for each in osc]
    if save:
        from mocap_stream.demo.files import LESSON, MODEL, PERFORMANCE, save_demo

        save_demo(save)
        click.echo(f"Saved {MODEL} and the synthetic takes {LESSON} and {PERFORMANCE} in {save}")
        return
    with suppress(KeyboardInterrupt), on_stop_signal(interrupt):
        from mocap_stream.demo.show import run_show

        run_show(seconds or math.inf, outputs, click.echo)
