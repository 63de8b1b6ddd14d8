"""A Motion Analysis Cortex host."""

import struct

from mocap_stream.frames import Frame
from tools.simulators.servers import Address, UdpSimulator, counted, datagram, is_seen

HELLO_WORLD, HERE_I_AM, REQUEST_FRAME, FRAME_OF_DATA = 0, 2, 12, 13
GENERAL_REQUEST, GENERAL_REPLY, UNRECOGNIZED_REQUEST = 14, 15, 16
XEMPTY = 9999999.0


class CortexSimulator(UdpSimulator):
    """Without a group it sends to each client's data port, which keeps a trial on one machine."""

    default_port, default_data_port = 1510, 1001
    up_axes = ("z", "y", "x")

    _on_screen: bytes | None = None

    def answer(self, client: Address, kind: int, payload: bytes) -> bytes | None:
        if kind == HELLO_WORLD:
            self.destinations.add((client[0], self.data_port))
            self.wanted.set()
            return datagram(HERE_I_AM, struct.pack("<128s4B", b"Simulator", 1, 5, 5, 0))
        if kind == REQUEST_FRAME:
            return self._on_screen
        value = {
            b"GetContextFrameRate\0": struct.pack("<f", self.rate),
            b"GetConversionToMillimeters\0": struct.pack("<f", self.scale * 1000),
            b"GetUpAxis\0": struct.pack("<i", "xyz".index(self.up)),
        }.get(payload)
        if kind == GENERAL_REQUEST and value:
            return datagram(GENERAL_REPLY, value)
        return datagram(UNRECOGNIZED_REQUEST)

    def send(self, frame: Frame) -> None:
        packet = self.encode(frame)
        with self._lock:
            self._on_screen = packet
            self.send_packet(packet)

    def encode(self, frame: Frame) -> bytes:
        labeled, unlabeled = self.scene(frame)
        labeled[~is_seen(labeled)] = XEMPTY
        segments, dofs = counted([bytes(7 * 8)] * 2), counted([bytes(8)] * 3)
        body = b"Performer\0" + counted(labeled) + segments + dofs
        no_analog_data, delay = bytes(16), struct.pack("<if", 0, 0.004)
        parts = [counted([body]), counted(unlabeled), no_analog_data, delay]
        return datagram(FRAME_OF_DATA, struct.pack("<i", frame.number) + b"".join(parts))
