"""A pose's names. Patches depend on the slug and the index, so they never change."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from anyascii import anyascii

from mocap_stream.errors import ModelError

MAX_LABEL_LENGTH = 100


class Pose(NamedTuple):
    label: str
    slug: str
    index: int  # type: ignore[assignment]  # the interface's word; it hides tuple.index
    sensitivity: float = 1.0


NONE = Pose("none", "none", 0)


def clean_label(label: str) -> str:
    """The label as it is stored: one spelling of each accent, single spaces."""
    cleaned = " ".join(unicodedata.normalize("NFC", label).split())
    has_control = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in cleaned)
    if not 0 < len(cleaned) <= MAX_LABEL_LENGTH or has_control:
        raise ModelError(f"{label[:40]!r} is no label: use 1 to {MAX_LABEL_LENGTH} printable signs")
    return cleaned


def label_key(label: str) -> str:
    """Labels with the same key name the same pose."""
    return " ".join(unicodedata.normalize("NFC", label).split()).casefold()


def new_pose(label: str, index: int, taken_slugs: Collection[str]) -> Pose:
    label = clean_label(label)
    latin = "".join(
        anyascii(letter) if unicodedata.name(letter, "").startswith("LATIN") else letter
        for letter in label
    )
    slug = re.sub(r"[^a-z0-9_]+", "-", latin.lower()).strip("-") or f"pose-{index}"
    while slug in taken_slugs or slug == NONE.slug:
        slug = f"{slug}-{index}"
    return Pose(label, slug, index)
