"""Times as people type them: `83.5`, `83,5 s`, `1:23.5` or `0:01:23,500`."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from mocap_stream.errors import RecordingError

_SECONDS = re.compile(r"\+?(\d+\.?\d*|\.\d+)(e[+-]?0*\d)?")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:\.\d*)?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{3}(?!\1)[.,]\d+|[ '\u2019]\d{3}(?:[.,]\d+)?)")
_THOUSAND_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00")
_UNIT = re.compile(r" ?(s|secs?|seconds?)$")
_MAX_LENGTH = 40


class Times:
    """Reads one file's times. What the others look like settles what one of them means."""

    def __init__(self, cells: Iterable[str]) -> None:
        texts = list(map(_plain, cells))
        sure = (text for text in texts if not _THOUSAND_OR_DECIMAL.fullmatch(text))
        self._marks = Counter(mark for text in sure for mark in re.findall(r"([.,])\d+$", text))
        clocks = [text for text in texts if ":" in text]
        self._lost_seconds = all(map(_WHOLE_MINUTES.fullmatch, clocks))

    def seconds(self, cell: str) -> float:
        text = _plain(cell)
        match = _THOUSAND_OR_DECIMAL.fullmatch(text)
        if match and self._marks and match[1] not in self._marks:
            raise RecordingError(f"{cell!r} could be about one second or a thousand: use one mark")
        if self._lost_seconds and ":" in text:
            raise RecordingError(
                f"{cell!r} looks like minutes and seconds that a spreadsheet took for hours and "
                "minutes: write the times in seconds, or with a decimal as in 1:23.0"
            )
        if _GROUPED.fullmatch(text):
            text = re.sub(r"\D", "", text, count=1)
        text = text.replace(",", ".")
        if _SECONDS.fullmatch(text):
            return float(text)
        if match := _CLOCK.fullmatch(text):
            return float(int(match[1] or 0) * 3600 + int(match[2]) * 60 + Decimal(match[3]))
        raise RecordingError(f"{cell[:30]!r} is no time: write seconds from 0, as 83.5 or 1:23.5")


def _plain(cell: str) -> str:
    text = " ".join(cell.lower().lstrip("'").split())
    return _UNIT.sub("", text) if len(text) <= _MAX_LENGTH else ""
