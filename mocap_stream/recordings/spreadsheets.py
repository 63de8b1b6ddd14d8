"""Text on its way to and from a spreadsheet."""

import re

from mocap_stream.errors import RecordingError

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def as_text(text: str) -> str:
    """`text` for a CSV cell, behind an apostrophe if it would start a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def decode_text(data: bytes) -> str:
    """In any encoding that Excel saves in Western languages."""
    from charset_normalizer import from_bytes  # `info` has no time for it

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None:
        raise RecordingError("it is not text in a known encoding: save it as CSV UTF-8")
    return str(match).removeprefix("\ufeff")
