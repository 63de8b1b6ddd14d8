import ipaddress
import itertools
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from mocap_stream.commands.bridge_camera import camera
from mocap_stream.commands.options import Command
from mocap_stream.commands.options.feed import feed_options
from mocap_stream.commands.options.space import capture_space_options
from mocap_stream.feed.address import FeedAddress
from mocap_stream.signals import interrupt, on_stop_signal

if TYPE_CHECKING:
    from mocap_stream.bridges.session import Session

_STATUS_LINES_PER_LOGGED = 30


@click.group()
def bridge() -> None:
    """Publish a capture system's stream on the feed.

    HOST is the capture PC's name or address. A bridge only listens, and reconnects by itself.
    """


bridge.add_command(camera)


def _rate(_: click.Context, __: click.Parameter, rate: float | None) -> float | None:
    if rate is not None and not (math.isfinite(rate) and rate >= 1):
        raise click.BadParameter("give frames a second, such as 120")
    return rate


def _address(*, multicast: bool, example: str) -> Callable[..., str | None]:
    def check(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
        if text is None:
            return None
        with suppress(ValueError):
            address = ipaddress.IPv4Address(text)
            if address.is_multicast == multicast and not address.is_unspecified:
                return text
        raise click.BadParameter(f"give {example}")

    return check


def _system_command(command: Command) -> click.Command:
    rate = click.option(
        "--rate",
        type=float,
        metavar="HZ",
        callback=_rate,
        help="Frames a second. This, --up and --units replace what the system reports.",
    )
    host = click.argument("host", metavar="HOST[:PORT]")
    return bridge.command()(host(feed_options(capture_space_options(rate(command)))))


def _udp_options(command: Command) -> Command:
    for option in (
        click.option("--unicast", is_flag=True, help="Join no multicast group."),
        click.option(
            "--interface",
            metavar="ADDRESS",
            callback=_address(multicast=False, example="an IPv4 address of this machine"),
            help="This machine's address on the capture network.  [default: the route to HOST]",
        ),
        click.option(
            "--group",
            metavar="ADDRESS",
            callback=_address(
                multicast=True, example="an address from 224.0.0.0 to 239.255.255.255"
            ),
            help="The multicast group that frames are sent to.",
        ),
        click.option(
            "--data-port",
            type=click.IntRange(1, 65535),
            metavar="PORT",
            help="The port that frames are sent to.",
        ),
    ):
        command = option(command)
    return command


@_system_command
def vicon(**options: Any) -> None:
    """Vicon Nexus, Tracker or Shogun (port 801)."""
    from mocap_stream.bridges.vicon import Vicon

    _run(Vicon, **options)


@_system_command
@_udp_options
def cortex(**options: Any) -> None:
    """Motion Analysis Cortex (port 1510).

    Frames are expected on group 225.1.1.1, data port 1001. While none come there, the bridge asks
    Cortex for each one.
    """
    from mocap_stream.bridges.cortex import Cortex

    _run(Cortex, **options)


@_system_command
@_udp_options
def natnet(**options: Any) -> None:
    """OptiTrack Motive (port 1510).

    Motive 2 and later say where they send frames; for Motive 1, group 239.255.42.99 and data port
    1511 are taken. No Motive reports its up axis: Y is taken, unless you give --up.
    """
    from mocap_stream.bridges.natnet import NatNet

    _run(NatNet, **options)


@_system_command
def qtm(**options: Any) -> None:
    """Qualisys QTM (port 22223)."""
    from mocap_stream.bridges.qtm import Qtm

    _run(Qtm, **options)


def _run(
    session: type["Session"],
    *,
    host: str,
    feed: FeedAddress,
    space: dict[str, Any],
    rate: float | None,
    **network: Any,
) -> None:
    from mocap_stream.bridges.relay import Relay
    from mocap_stream.bridges.staging import Overrides
    from mocap_stream.bridges.target import Target, split_host
    from mocap_stream.feed.sockets import Publisher

    if network.get("unicast") and network.get("group"):
        raise click.UsageError("give --group or --unicast, not both")
    if not math.isfinite(space["floor"] or 0):
        raise click.UsageError("give --floor in metres, such as 0.4")
    target = Target(*split_host(host, session.system.port), **network)
    overrides = Overrides(**space, rate=rate)
    with suppress(KeyboardInterrupt), on_stop_signal(interrupt), Publisher(feed) as publisher:
        click.echo(f"Publishing on {publisher.endpoint}. Ctrl+C stops.", err=True)
        Relay(session, target, overrides, send=publisher.send, show=_status_line()).run()


def _status_line() -> Callable[[str], None]:
    """Rewrites one line on a terminal. A log file gets a line now and then."""
    count = itertools.count()

    def show(status: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"{status:<56}\r", nl=False, err=True)
        elif next(count) % _STATUS_LINES_PER_LOGGED == 0:
            click.echo(status, err=True)

    return show
