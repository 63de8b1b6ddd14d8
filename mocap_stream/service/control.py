"""The OSC control port."""

import asyncio
from contextlib import suppress

from mocap_stream.errors import MessageError
from mocap_stream.osc.message import decode, encode
from mocap_stream.osc.ports import Port, listen
from mocap_stream.service.commands import Commands
from mocap_stream.service.health import Health

MAX_CONTROL_BYTES = 2048
_OUR_REPLIES = ("/mocap/ack", "/mocap/error")


class ControlPort:
    """Reads one datagram a turn, so that a flood leaves the feed its share of the loop."""

    def __init__(self, port: Port, commands: Commands, health: Health) -> None:
        self._commands, self._health = commands, health
        self._socket = listen(port, "--control")
        self._socket.setblocking(False)
        self._loop = asyncio.get_running_loop()

    def start(self) -> None:
        self._loop.add_reader(self._socket.fileno(), self._read)

    def stop(self) -> None:
        self._loop.remove_reader(self._socket.fileno())

    def close(self) -> None:
        self._socket.close()

    def _read(self) -> None:
        try:
            datagram, sender = self._socket.recvfrom(MAX_CONTROL_BYTES + 1)
            if len(datagram) > MAX_CONTROL_BYTES:
                raise MessageError(f"it is over {MAX_CONTROL_BYTES} bytes")
            if self._commands.is_busy:
                raise MessageError("too many commands are unfinished")
            messages = decode(datagram)
        except OSError:  # Windows reports here that an earlier answer found nobody
            return
        except MessageError as error:
            self._health.complain("control", f"Ignored a packet on the control port: {error}.")
            return
        for address, arguments in messages:
            if address == "/mocap/ping":
                with suppress(OSError):
                    self._socket.sendto(encode("/mocap/status", *self._health.status()), sender)
            elif address not in _OUR_REPLIES:  # answering an echo of them would never end
                self._commands.start(address, arguments)
