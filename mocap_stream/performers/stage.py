"""The floor plan that the config can give."""

from msgspec import Struct


class Stage(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass
