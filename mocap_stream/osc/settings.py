"""What the config can say about a destination and its mappings."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from mocap_stream.errors import ConfigError
from mocap_stream.osc.ports import Port
from mocap_stream.settings import MAX_PERFORMERS

Group = Literal["frame", "cues", "state", "match", "body", "status", "replies", "wekinator"]
STANDARD: tuple[Group, ...] = ("frame", "cues", "state", "match", "body", "status", "replies")

Trigger = Literal["enter", "exit", "count", "match", "attempt"]
Rate = Annotated[float, Meta(gt=0, le=1000)]
Int32 = Annotated[int, Meta(ge=-(2**31), le=2**31 - 1)]
Float32 = Annotated[float, Meta(ge=-1e38, le=1e38)]
Text = Annotated[str, Meta(max_length=1000, pattern=r"^[^\x00]*$")]

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_IN_ADDRESSES = ("performer", "slug", "index", "count")
_OF_TRIGGER = {"exit": ("reason", "held", "best"), "attempt": ("best",), "match": ("match",)}


class Mapping(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A message in another program's own words."""

    pose: str | None = None
    """By label or slug. None is any pose."""
    performer: Annotated[int, Meta(ge=1, le=MAX_PERFORMERS)] | None = None
    """None is any performer."""
    on: Trigger = "enter"
    address: Text
    args: list[Int32 | Float32 | Text] | None = None
    """None is the count or the match for those triggers, and otherwise no arguments."""
    reasons: list[Literal["released", "lost", "muted", "stopped", "any"]] | None = None
    """The exits that fire it. None is a real release only."""
    range: tuple[Float32, Float32] | None = None
    """What a match of 0 and of 1 are sent as."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"/[!-~]*", self.address):
            raise ConfigError(
                f"the address {self.address!r} must start with /, in ASCII without spaces: "
                "values go in args"
            )
        # A stop that lacks its `on` would otherwise be sent on entering.
        for key, trigger in (("reasons", "exit"), ("range", "match")):
            if getattr(self, key) is not None and self.on != trigger:
                raise ConfigError(f'{key} means nothing on {self.on}: add on = "{trigger}"')
        _check_placeholders(self.address, _IN_ADDRESSES)
        for argument in self.args or ():
            allowed = (*_IN_ADDRESSES, "label", *_OF_TRIGGER.get(self.on, ()))
            _check_placeholders(str(argument), allowed)


class Destination(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    to: str
    send: list[Group] | None = None
    """None is the standard groups, or with mappings nothing but those."""
    rate: Rate | None = None
    """Of matches and body figures, per second. None is the config's `match_rate`."""
    frame_rate: Rate | None = None
    """Of frame labels, per second. None is every frame."""
    wekinator_none: Int32 = 0
    """The class that stands for no pose."""
    map: list[Mapping] = field(default_factory=list)

    def __post_init__(self) -> None:
        Port.parse(self.to)

    @property
    def port(self) -> Port:
        return Port.parse(self.to)

    @property
    def groups(self) -> frozenset[Group]:
        if self.send is None:
            return frozenset(() if self.map else STANDARD)
        return frozenset(self.send)


def _check_placeholders(text: str, allowed: tuple[str, ...]) -> None:
    for name in PLACEHOLDER.findall(text):
        if name not in allowed:
            known = ", ".join(f"{{{each}}}" for each in allowed)
            raise ConfigError(f"{{{name}}} means nothing in {text!r}: use {known}")
