"""`mocap-stream monitor`"""

import socket
from contextlib import suppress

import click

from mocap_stream.errors import MessageError, NetworkError
from mocap_stream.osc.ports import DEFAULT_OUTPUT, Port, listen
from mocap_stream.signals import interrupt, on_stop_signal

_LARGEST_DATAGRAM = 65535
_PING_SECONDS = 2.0
_CUES = ("enter", "exit", "attempt", "ack", "error")


@click.command()
@click.option(
    "--osc", metavar="HOST:PORT", default=DEFAULT_OUTPUT, show_default=True, help="Where to listen."
)
@click.option("--cues", is_flag=True, help="Print only enters, exits, attempts and replies.")
@click.option(
    "--ping", metavar="HOST:PORT", help="Instead, ask a service's control port for its status."
)
def monitor(osc: str, cues: bool, ping: str | None) -> None:
    """Print the OSC that arrives."""
    if ping:
        _print(_status(Port.parse(ping)))
        return
    port = Port.parse(osc)
    with suppress(KeyboardInterrupt), on_stop_signal(interrupt), listen(port, "--osc") as listener:
        click.echo(f"Listening on {port}. Stop with Ctrl-C", err=True)
        listener.settimeout(0.25)  # Windows delivers Ctrl-C only between calls
        while True:
            with suppress(TimeoutError):
                _print(listener.recv(_LARGEST_DATAGRAM), only_cues=cues)


def _status(port: Port) -> bytes:
    from mocap_stream.osc.message import encode

    try:
        family, address = port.resolve()
        with socket.socket(family, socket.SOCK_DGRAM) as asking:
            asking.settimeout(_PING_SECONDS)
            asking.connect(address)
            asking.send(encode("/mocap/ping"))
            return asking.recv(_LARGEST_DATAGRAM)
    except OSError:
        raise NetworkError(f"no service answers on {port}: check its --control") from None


def _print(datagram: bytes, *, only_cues: bool = False) -> None:
    from mocap_stream.osc.message import as_line, decode

    try:
        for address, arguments in decode(datagram):
            if not only_cues or (address.count("/") <= 3 and address.rpartition("/")[2] in _CUES):
                click.echo(as_line((address, arguments)))
    except MessageError as error:
        click.echo(f"Ignored a packet: {error}", err=True)
