"""From events and matches to the messages that the config maps them to."""

from collections.abc import Iterator, Sequence

from mocap_stream.cues.events import Event
from mocap_stream.models.model import Model
from mocap_stream.models.poses import Pose
from mocap_stream.models.repertoire import Rules
from mocap_stream.osc.message import Argument, encode
from mocap_stream.osc.settings import PLACEHOLDER, Mapping, Trigger


class Mapper:
    """One destination's mappings, for one model. Those of a pose not yet taught lie idle."""

    def __init__(self, mappings: Sequence[Mapping], model: Model, rules: Sequence[Rules]) -> None:
        indices = {pose: each.pose.index for pose, each in zip(model.poses, rules, strict=True)}
        self._mappings: dict[tuple[Trigger, int | None], list[Mapping]] = {}
        for mapping in mappings:
            pose = None if mapping.pose is None else model.find(mapping.pose)
            if pose or mapping.pose is None:
                key = (mapping.on, indices[pose] if pose else None)
                self._mappings.setdefault(key, []).append(mapping)
        self.has_matches = any(trigger == "match" for trigger, _ in self._mappings)

    def cues(self, trigger: Trigger, event: Event) -> Iterator[bytes]:
        for mapping in self._select(trigger, event.pose, event.performer):
            if trigger != "exit" or {event.reason, "any"} & set(mapping.reasons or ("released",)):
                values = _values(event.pose, event.performer, event.count)
                values.update(reason=event.reason or "", held=event.held, best=event.best)
                yield _render(mapping, values)

    def matches(
        self, matches: Sequence[dict[Pose, float]], counts: Sequence[dict[int, int]]
    ) -> Iterator[bytes]:
        """Where several performers or poses would drive one control, the best match does."""
        best: dict[bytes, tuple[float, Mapping, dict[str, Argument]]] = {}
        for row, own in enumerate(matches):
            for pose, match in own.items():
                for mapping in self._select("match", pose, row + 1):
                    values = _values(pose, row + 1, counts[row].get(pose.index, 0))
                    control = _render(mapping, {**values, "match": 0.0})
                    if control not in best or match > best[control][0]:
                        best[control] = match, mapping, values
        for match, mapping, values in best.values():
            low, high = mapping.range or (0.0, 1.0)
            yield _render(mapping, {**values, "match": low + match * (high - low)})

    def _select(self, trigger: Trigger, pose: Pose, performer: int) -> Iterator[Mapping]:
        for index in (pose.index, None):
            for mapping in self._mappings.get((trigger, index), ()):
                if mapping.performer in (None, performer):
                    yield mapping


def _values(pose: Pose, performer: int, count: int) -> dict[str, Argument]:
    return {
        "performer": performer,
        "label": pose.label,
        "slug": pose.slug,
        "index": pose.index,
        "count": count,
    }


def _render(mapping: Mapping, values: dict[str, Argument]) -> bytes:
    arguments = mapping.args
    if arguments is None:
        arguments = [f"{{{mapping.on}}}"] if mapping.on in ("count", "match") else []
    return encode(str(_fill(mapping.address, values)), *(_fill(a, values) for a in arguments))


def _fill(template: Argument, values: dict[str, Argument]) -> Argument:
    """A placeholder that stands alone keeps its value's type."""
    if not isinstance(template, str):
        return template
    if alone := PLACEHOLDER.fullmatch(template):
        return values[alone[1]]
    return PLACEHOLDER.sub(lambda found: str(values[found[1]]), template)
