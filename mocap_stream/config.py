"""The config file: TOML, checked key by key so that a mistake is named with its place."""

import difflib
import os
import re
import tomllib
from collections import Counter
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import msgspec
from msgspec.structs import fields, replace

from mocap_stream.errors import ConfigError, MocapError
from mocap_stream.models.poses import label_key, new_pose
from mocap_stream.osc.ports import DEFAULT_CONTROL, Port
from mocap_stream.osc.settings import Destination, Mapping
from mocap_stream.settings import PoseSettings, Settings

MAX_CONFIG_BYTES = 2**20
_PATHS = ("model", "library")

_SYNTAX_HINTS = {
    "^```": "delete that line",
    "[“”‘’„]": 'use straight quotes (")',  # noqa: RUF001
    r"[^\S \t]": "it holds a no-break space: type a plain one",
    r"=\s*-?\d+,\d": "write decimals with a point",
    r'".*\\': "write a path with / or in 'single quotes'",
    r"^\s*\[[^\"']*([^ -~]|\w \w)|^[^=\"']*[^ -~][^=]*=": "put that name in quotes",
    r"=\s*(True|False|TRUE|FALSE)": "write true and false in small letters",
    r"=\s*[^\s\"'\[{]*[^\s\d.\"'\[{]": "put text in quotes, and leave units off numbers",
}
_IN_PLAIN_WORDS = {
    "Expected": "expected",
    "Object missing required field": "add the key",
    "`int | float | str`": "a number or text",
    "`int`": "a whole number",
    "`float`": "a number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a [list]",
    "`object`": "a table",
}
_TERMS = re.compile("|".join(map(re.escape, _IN_PLAIN_WORDS)))


class Config(Settings, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The settings that decide results, and those that only `serve` uses."""

    model: str | None = None
    library: str | None = None
    feed: str | None = None
    control: str = DEFAULT_CONTROL
    """HOST:PORT, or `off`."""
    osc: list[Destination] = msgspec.field(default_factory=list)

    def __post_init__(self) -> None:
        ports = Counter(destination.port for destination in self.osc)
        if twice := [port for port, count in ports.items() if count > 1]:
            raise ConfigError(f"{twice[0]} would get each cue twice: give it one [[osc]] table")
        if self.control_port in ports:
            raise ConfigError(f"{self.control} is both the control port and an output: change one")
        if self.scene is not None and self.scene not in self.scenes:
            known = ", ".join(map(repr, self.scenes)) or "none"
            raise ConfigError(f"there is no scene {self.scene!r}; [scenes] has {known}")

    @property
    def control_port(self) -> Port | None:
        return None if self.control.lower() == "off" else Port.parse(self.control)

    @property
    def mappings(self) -> list[Mapping]:
        return [mapping for destination in self.osc for mapping in destination.map]


def load_config(path: str | os.PathLike[str]) -> Config:
    """Read a config file. The paths in it count from its own folder."""
    path = Path(path)
    try:
        config: Config = _convert(_read(path), Config, "")
        files = {key: _file(name, path.parent) for key in _PATHS if (name := getattr(config, key))}
        return replace(config, poses=_pose_settings(config), **files)
    except MocapError as error:
        raise ConfigError(f"{path}: {error}") from None


def _file(name: str, folder: Path) -> str:
    if re.search(r"[\0-\x1f]", name):  # TOML reads the \t of "C:\takes" as a tab
        raise ConfigError(f"{name!r} is no path: write it with / or in 'single quotes'")
    return str(folder / os.path.expanduser(name))  # noqa: PTH111  # never raises


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise ConfigError(f"a config is at most {MAX_CONFIG_BYTES >> 20} MiB: is this one?")
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise ConfigError(f"{error.strerror}: check the path") from None
    except UnicodeDecodeError:
        raise ConfigError("it is not UTF-8 text: save it as UTF-8") from None
    except RecursionError:
        raise ConfigError("its brackets are nested too deeply") from None
    except ValueError as error:
        raise ConfigError(_syntax_message(str(error), text)) from None


def _syntax_message(error: str, text: str) -> str:
    number = re.search(r"at line (\d+)", error)
    line = (text.split("\n")[int(number[1]) - 1] if number else text.rpartition("\n")[2])[:100]
    hints = (hint for pattern, hint in _SYNTAX_HINTS.items() if re.search(pattern, line))
    if "twice" in error or "overwrite" in error:
        return f"{error} in {line!r}: give each key and [table] once"
    return f"{error} in {line!r}: {next(hints, 'write `key = value`, as TOML has it')}"


def _convert(value: object, kind: Any, place: str) -> Any:
    """`value` as `kind`, innermost parts first: msgspec alone would not name a table's keys."""
    if get_args(kind)[1:] == (NoneType,):  # TOML cannot say None
        kind = get_args(kind)[0]
    origin, inner = get_origin(kind), get_args(kind)
    if kind is str and type(value) is int:  # a port, or a name such as 2
        value = str(value)
    elif kind is Destination and isinstance(value, str | int):
        value = {"to": str(value)}
    elif isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        value = _convert_fields(value, kind, place)
    elif isinstance(value, dict) and origin is dict:
        value = {key: _convert(each, inner[1], f"{place}.{key}") for key, each in value.items()}
    elif origin is list or ... in inner:
        items = value if isinstance(value, list) else [value]  # one may stand for a list of one
        value = [_convert(item, inner[0], f"{place}[{n}]") for n, item in enumerate(items, 1)]
    elif origin is Literal and isinstance(value, str):
        value = _one_of(value.strip().lower(), inner, f"{place} cannot be {value!r}")
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        problem = _TERMS.sub(lambda term: _IN_PLAIN_WORDS[term[0]], str(error))
    except ConfigError as error:
        problem = str(error)
    raise ConfigError(f"{place}: {problem}" if place else problem)


def _convert_fields(table: dict[str, Any], kind: Any, place: str) -> dict[str, Any]:
    kinds = {field.encode_name: field.type for field in fields(kind)}
    converted = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        problem = f"unknown key {written!r}" + (f" in {place}" if place else "")
        if key not in kinds and key in Config.__struct_fields__:
            raise ConfigError(f"{problem}: move it to the top, above the first [table]")
        if _one_of(key, tuple(kinds), problem) in converted:
            raise ConfigError(f"{written!r} is given twice: keep one")
        converted[key] = _convert(value, kinds[key], f"{place}.{key}".lstrip("."))
    return converted


def _one_of(word: str, known: tuple[str, ...], problem: str) -> str:
    if word in known:
        return word
    if close := difflib.get_close_matches(word, known, n=1):
        raise ConfigError(f"{problem}: did you mean {close[0]!r}?")
    raise ConfigError(f"{problem}: use one of {', '.join(known)}")


def _pose_settings(config: Config) -> dict[str, PoseSettings]:
    """One table for each pose, in which a match that is mapped is always worked out."""
    poses = dict(config.poses)
    by_name: dict[str, str] = {}
    for key in poses:
        if (other := by_name.setdefault(label_key(key), key)) != key:
            raise _two_tables(other, key)
    by_slug = {_slug(key): key for key in poses}
    for key in poses:
        if (other := by_name.get(_slug(key), key)) != key:
            raise _two_tables(other, key)
    for name in [each.pose for each in config.mappings if each.on == "match" and each.pose]:
        spelling = label_key(name)
        key = by_name.get(spelling) or by_name.get(_slug(name)) or by_slug.get(spelling) or name
        poses[key] = replace(poses.get(key, PoseSettings()), match=True)
    return poses


def _slug(name: str) -> str:
    return new_pose(name, 0, ()).slug


def _two_tables(one: str, other: str) -> ConfigError:
    return ConfigError(f"{one!r} and {other!r} under [poses] name one pose: join their tables")
