"""Keeping users' text from being run as a formula when a spreadsheet opens our CSV."""

import re

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def as_text(text: str) -> str:
    """`text` for a CSV cell, behind an apostrophe if it would start a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
