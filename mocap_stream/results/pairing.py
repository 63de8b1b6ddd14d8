"""Which cue answers which labelled hold."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from mocap_stream.cues.events import Event
from mocap_stream.models.poses import NONE, label_key
from mocap_stream.recordings.labels import Span

LEAD_SECONDS = 0.75
"""A cue may come this long before its hold starts."""
_ROUNDING = 1e-6


@dataclass
class Pairing:
    answered: list[tuple[Span, Event]] = field(default_factory=list)
    missed: list[Span] = field(default_factory=list)
    false: list[Event] = field(default_factory=list)
    """Cues that the labels contradict, and second cues for one hold."""
    unjudged: list[Event] = field(default_factory=list)
    """The other cues: they fall in time that no span covers."""

    @property
    def delays(self) -> list[float]:
        """Seconds from each answered hold's start to its cue."""
        return [cue.time - hold.start for hold, cue in self.answered]


class Timeline:
    """Looks up what the spans say of a moment. One performer's spans must not overlap."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans: dict[int, list[Span]] = defaultdict(list)
        for span in sorted(spans, key=lambda span: span.start):
            self._spans[span.performer or 1].append(span)

    def at(self, time: float, performer: int) -> Span | None:
        spans, time = self._spans[performer], time + _ROUNDING
        started = bisect_right(spans, time, key=lambda span: span.start)
        return spans[started - 1] if started and time < spans[started - 1].end else None


def pair_cues(events: Iterable[Event], spans: Iterable[Span]) -> Pairing:
    """Give each hold the first free `enter` of its label from `LEAD_SECONDS` before it to its end.

    Events and spans must count time from the same frame.
    """
    spans = sorted(spans, key=lambda span: span.start)
    holds: dict[tuple[int, str], list[Span]] = defaultdict(list)
    for span in spans:
        if label_key(span.label) != NONE.label:
            holds[span.performer or 1, label_key(span.label)].append(span)
    pairing, timeline, answered = Pairing(), Timeline(spans), set()
    for cue in sorted((e for e in events if e.kind == "enter"), key=lambda cue: cue.time):
        own, time = holds[cue.performer, label_key(cue.pose.label)], cue.time + _ROUNDING
        ended = bisect_right(own, time, key=lambda hold: hold.end)
        begun = bisect_right(own, time + LEAD_SECONDS, key=lambda hold: hold.start)
        if hold := next((hold for hold in own[ended:begun] if hold not in answered), None):
            answered.add(hold)
            pairing.answered.append((hold, cue))
        elif begun > ended or timeline.at(cue.time, cue.performer):
            pairing.false.append(cue)
        else:
            pairing.unjudged.append(cue)
    pairing.missed = [hold for own in holds.values() for hold in own if hold not in answered]
    return pairing
