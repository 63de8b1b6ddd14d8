"""`python -m tools.simulators SYSTEM RECORDING` plays a recording as a capture system would."""

import itertools
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from mocap_stream.commands.options import EXISTING_FILE
from mocap_stream.commands.options.space import space_options
from mocap_stream.errors import MocapError
from mocap_stream.feed.replay import paced
from mocap_stream.frames import Frame
from mocap_stream.recordings.loading import load_recording
from tools.simulators import SIMULATORS
from tools.simulators.servers import Simulator, UdpSimulator

_PORT = click.IntRange(0, 65535)
_VERSIONS = ["2.5", "2.6", "2.7", "2.9", "2.10", "2.11", "3.0", "3.1", "4.0", "4.1", "4.2", "4.3"]
_SECONDS_TO_GET_READY = 0.3


@click.command()
@click.argument("system", type=click.Choice(list(SIMULATORS)))
@click.argument("recording", type=EXISTING_FILE)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to serve on.")
@click.option("--port", type=_PORT, help="0 takes a free one.  [default: the system's own]")
@click.option("--data-port", type=_PORT, help="Cortex, NatNet: the port to send frames to.")
@click.option("--group", help="Cortex, NatNet: send to this multicast group, not to each client.")
@click.option("--natnet-version", type=click.Choice(_VERSIONS), default="4.1", show_default=True)
@click.option("--stream-up", metavar="AXIS", help="The simulated system's up axis.")
@click.option("--speed", type=click.FloatRange(0.01), default=1.0, help="1 is real time.")
@click.option("--loop", is_flag=True, help="Play again and again.")
@space_options
def main(
    system: str,
    recording: Path,
    host: str,
    port: int | None,
    natnet_version: str,
    stream_up: str | None,
    speed: float,
    loop: bool,
    space: dict[str, Any],
    **network: Any,
) -> None:
    """Play RECORDING as SYSTEM would stream it, from when the first client asks."""
    kind = SIMULATORS[system]
    options = {name: value for name, value in network.items() if value is not None}
    if options and not issubclass(kind, UdpSimulator):
        raise click.UsageError("--data-port and --group are for cortex and natnet")
    if stream_up not in (None, *kind.up_axes):
        raise click.UsageError(f"--stream-up for {system} is one of {', '.join(kind.up_axes)}")
    if system == "natnet":
        options["version"] = tuple(map(int, natnet_version.split(".")))
    address = (host, kind.default_port if port is None else port)
    try:
        frames = load_recording(recording, **space)
        rate = frames.rate or 120.0
        with (
            suppress(KeyboardInterrupt),
            kind(address, rate=rate, up=stream_up, **options) as simulator,
        ):
            click.echo(f"Run: mocap-stream bridge {system} {host}:{simulator.port}", err=True)
            while not simulator.wanted.wait(0.2):
                pass
            time.sleep(_SECONDS_TO_GET_READY)
            for _ in itertools.count() if loop else range(1):
                _play(simulator, frames, speed)
    except MocapError as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        raise click.ClickException(
            f"cannot serve on {host}:{address[1]}: {error.strerror}. Try a --port above 1023"
        ) from None


def _play(simulator: Simulator, frames: Iterable[Frame], speed: float) -> None:
    for frame in paced(frames, speed):
        simulator.send(frame)
    time.sleep(1 / simulator.rate / speed)


if __name__ == "__main__":
    main()
