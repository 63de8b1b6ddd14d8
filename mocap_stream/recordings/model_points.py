"""Telling, by their names, the points that software worked out from the markers that were seen."""

import re
from collections.abc import Sequence

_COMPUTED = re.compile(
    r"""
    .+(Angles|Force|Moment|Power|GRF)  # Vicon's kinematics and kinetics
    | (?!.*(?i:scap|inf|sup|acrom|stern)).+Angle  # but some bones have an angle to put a marker on
    | CentreOfMass.* | [LR][HKASEW]JC | .+_JC  # centres of the body and of joints
    | V_(?!(?i:sacr)).+  # Cortex's virtual markers; the sacral one is real
    """,
    re.VERBOSE,
)
_UNLABELLED = re.compile(r"\*\d+|U_\d+|Unlabell?ed.*|", re.IGNORECASE)


def physical(names: Sequence[str]) -> list[int]:
    """The columns of real markers. Labelled ones come first, so that they outlive their copies."""
    known = set(names)
    columns = [
        column
        for column, name in enumerate(names)
        if not _COMPUTED.fullmatch(name.rpartition(":")[2]) and not _is_bone(name, known)
    ]
    return sorted(columns, key=lambda column: is_unlabelled(names[column]))


def is_unlabelled(name: str) -> bool:
    return bool(_UNLABELLED.fullmatch(name))


def _is_bone(name: str, known: set[str]) -> bool:
    """Plug-in Gait gives each bone four points. One such name alone, like RFOO, is a marker's."""
    return (
        name[-1:] in "OALP"
        and len(name.rpartition(":")[2]) == 4
        and all(name[:-1] + end in known for end in "OALP")
    )
