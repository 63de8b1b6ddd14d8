"""Motion Analysis's SDK2 stream, over UDP: Cortex."""

import struct
import time

import numpy as np

from mocap_stream.bridges.packets import (
    XYZ,
    Cursor,
    Reading,
    pack_datagram,
    positive_float,
    unpack_datagram,
)
from mocap_stream.bridges.session import Calibration, Questions, System, UdpSession
from mocap_stream.errors import MessageError, NetworkError

_HELLO, _HERE_I_AM, _REQUEST_FRAME, _FRAME = 0, 2, 12, 13
_REQUEST, _REPLY, _UNRECOGNIZED = 14, 15, 16
_DATA_PORT, _GROUP = 1001, "225.1.1.1"
_GREETING = pack_datagram(_HELLO, struct.pack("<128s4B", b"mocap-stream", 4, 1, 3, 1))
_UP_AXES = {struct.pack("<i", index): axis for index, axis in enumerate("xyz")}
_HIDDEN_X = np.float32(9999999)
_MAX_BODIES = 100
_POLL_AFTER_SECONDS = 0.3


def decode_frame(payload: bytes) -> Reading:
    """The markers of every body, and the unidentified ones."""
    cursor = Cursor(payload)
    number, bodies = cursor.u32(), cursor.u32()
    if bodies > _MAX_BODIES:
        raise MessageError(f"the frame claims {bodies} bodies; Cortex sends at most {_MAX_BODIES}")
    lists = []
    for _ in range(bodies):
        cursor.skip_name()
        lists.append(cursor.take(XYZ.itemsize * cursor.u32()))
        cursor.skip(7 * 8 * cursor.u32())  # segments
        cursor.skip(8 * cursor.u32())  # degrees of freedom
    lists.append(cursor.take(XYZ.itemsize * cursor.u32()))
    points = np.frombuffer(bytearray().join(lists), np.float32).reshape(-1, 3)
    return Reading(number, points, hidden=points[:, 0] == _HIDDEN_X)


class Cortex(UdpSession):
    """Listens to the stream. While none arrives, it asks for each frame instead."""

    system = System(
        name="cortex",
        software="Cortex",
        port=1510,
        units="mm",
        up="z",
        if_no_answer="In Cortex, under Tools > Settings > System, tick SDK2 Enabled, set NIC "
        "Address to the address given here, and compare the General Request Port",
        if_no_frames="Check that Cortex is running live or playing, and that --data-port and "
        "--group match its multicast settings under Tools > Settings > System",
        if_no_markers="If markers are in view, check Cortex's calibration and tracking settings",
    )
    questions = Questions(_REQUEST, _REPLY, _UNRECOGNIZED, rate=b"GetContextFrameRate")

    def begin(self) -> None:
        self.greet(_GREETING, _HERE_I_AM)
        rate = positive_float(self.ask(self.questions.rate))
        millimetres = positive_float(self.ask(b"GetConversionToMillimeters"))
        up = _UP_AXES.get((self.ask(b"GetUpAxis") or b"")[:4])
        self.calibration = Calibration(rate, millimetres and millimetres / 1000, up)

        self._latest: int | None = None
        self._polled_latest = False
        self._streamed_at = self._poll_at = time.monotonic()
        port = self.target.data_port or _DATA_PORT
        try:
            self.link.listen(port, None if self.target.unicast else self.target.group or _GROUP)
            self._why_polling = f"nothing arrives on data port {port}"
        except NetworkError as error:
            self._why_polling = str(error)

    def tend(self) -> float:
        super().tend()
        if not self._is_polling():
            return _POLL_AFTER_SECONDS / 3
        now = time.monotonic()
        if now >= self._poll_at:
            self.link.send(pack_datagram(_REQUEST_FRAME))
            self._poll_at = now + 0.5 / min(max(self.calibration.rate or 120, 10), 500)
        return self._poll_at - now

    def read(self, packet: bytes) -> Reading | None:
        kind, payload = unpack_datagram(packet)
        if kind != _FRAME:
            self.note_answer(kind, payload)
            return None
        reading, polled = decode_frame(payload), not self.link.streamed
        if polled and not self._is_polling():
            return None
        earlier, self._latest = self._latest, reading.number
        was_polled, self._polled_latest = self._polled_latest, polled
        if not polled:
            self._streamed_at = time.monotonic()
            return None if was_polled and reading.number == earlier else reading
        # A Cortex that is not live answers with the frame on its screen, which must give no cue.
        if earlier in (None, reading.number):
            return None
        self.remark = (
            f"Asking Cortex for each frame, which can miss some: {self._why_polling}. Set its "
            "Data Multicast Port above 1023, give that as --data-port, and let it through firewalls"
        )
        return reading

    def _is_polling(self) -> bool:
        return time.monotonic() - self._streamed_at > _POLL_AFTER_SECONDS
