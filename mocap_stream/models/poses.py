"""A pose's names. Patches depend on the slug and the index, so they never change."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mocap_stream.errors import ModelError

MAX_LABEL_LENGTH = 100
LEAST_SENSITIVITY, MOST_SENSITIVITY = 0.25, 4.0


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
    from anyascii import anyascii  # slow to import, and `info` makes no poses

    label = clean_label(label)
    latin = "".join(
        anyascii(letter) if unicodedata.name(letter, "").startswith("LATIN") else letter
        for letter in label
    )
    slug = re.sub(r"[^a-z0-9_]+", "-", latin.lower()).strip("-") or f"pose-{index}"
    while slug in taken_slugs or slug == NONE.slug:
        slug = f"{slug}-{index}"
    return Pose(label, slug, index)


def check_poses(poses: Sequence[Pose], retired: Sequence[Pose]) -> None:
    """Raise ValueError unless these could have been taught: they end up in OSC messages."""
    for pose in (*poses, *retired):
        if not re.fullmatch(r"[a-z0-9_][a-z0-9_-]*", pose.slug) or not 0 < pose.index < 2**31:
            raise ValueError(f"{pose.label!r} has an impossible slug or index")
        if not LEAST_SENSITIVITY <= pose.sensitivity <= MOST_SENSITIVITY:
            raise ValueError(f"{pose.label!r} has an impossible sensitivity")
    names = [(label_key(pose.label), pose.slug, pose.index) for pose in (NONE, *poses)]
    if any(len(set(column)) < len(names) for column in zip(*names, strict=True)):
        raise ValueError("two poses share a label, slug or index")
