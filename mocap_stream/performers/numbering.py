"""Gives the performers' numbers to the people in the room."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from mocap_stream.performers.stage import Area, Stage

Place = tuple[float, float]

_EDGE = 0.2
"""Metres by which a performer may overstep the area, so that its edge does not flicker."""
_SAME_PLACE = 1.0
_STANDING_RADIUS, _STANDING_SECONDS = 0.25, 0.5
_CLEARLY_NEARER = 0.5
_CLEARLY_MORE, _FAR_MORE = 1.3, 1.8


class Sighting(NamedTuple):
    """What is known of one person in the room."""

    came_at: float
    place: Place
    markers: float
    has_moved: bool
    is_tall: bool
    is_seen: bool


@dataclass
class _Stand:
    """Where someone has stayed, and since when."""

    place: Place
    since: float


class Numbers:
    def __init__(self, performers: int, stage: Stage) -> None:
        self.holders: list[int | None] = [None] * performers
        """The person who has each number."""
        self.replaced: list[int] = []
        """The unseen whose numbers went to newcomers in the last review."""
        self._stage, self._area = stage, stage.area or Area()
        self._homes = dict(enumerate(stage.homes[:performers]))
        self._last: dict[int, Sighting] = {}
        """Each number's holder, as last seen."""
        self._stands: dict[int, _Stand] = {}
        self._is_opening = True

    def review(self, people: dict[int, Sighting], now: float) -> bool:
        """Take numbers back and hand them out. True if time alone could change the outcome."""
        self.replaced.clear()
        self._watch(people, now)
        # A number rests until the next review, so that its holder is seen to leave.
        resting = [number for number in range(len(self.holders)) if self._has_left(number, people)]
        for number in resting:
            self.holders[number] = None
        waiting = [
            index
            for index, person in people.items()
            if index not in self.holders and person.is_seen and self._area.holds(*person.place)
        ]
        for index in self._in_turn(waiting, people):
            free = [
                number
                for number, holder in enumerate(self.holders)
                if holder is None and number not in resting
            ]
            self._offer(index, free, people, now)
        for number, holder in enumerate(self.holders):
            if holder is not None:
                self._last[number] = people[holder]
        return self._stage.area is not None or any(index not in self.holders for index in people)

    def swap(self, one: int, other: int) -> None:
        self.holders[one], self.holders[other] = self.holders[other], self.holders[one]
        exchange = {one: other, other: one}
        self._last = {exchange.get(number, number): last for number, last in self._last.items()}

    def _watch(self, people: dict[int, Sighting], now: float) -> None:
        """Note who stands where. Those in the first frame count as having stood there."""
        for index, person in people.items():
            stand = self._stands.get(index)
            is_new = stand is None or person.came_at == now
            if stand is None or is_new or math.dist(stand.place, person.place) > _STANDING_RADIUS:
                self._stands[index] = _Stand(person.place, -math.inf if self._is_opening else now)
        self._is_opening = False

    def _has_left(self, number: int, people: dict[int, Sighting]) -> bool:
        holder = self.holders[number]
        if holder is None:
            return False
        person = people.get(holder)
        if person is None or person.came_at != self._last[number].came_at:
            return True
        return not self._area.holds(*person.place, margin=_EDGE)

    def _in_turn(self, waiting: list[int], people: dict[int, Sighting]) -> list[int]:
        most = max((people[index].markers for index in waiting), default=0.0)

        def turn(index: int) -> tuple[bool, float, float]:
            person = people[index]
            came_at = person.came_at if self._stage.follow == "first" else 0.0
            return _seems_a_prop(person, most), came_at, self._off_centre(person)

        return sorted(waiting, key=turn)

    def _offer(self, index: int, free: list[int], people: dict[int, Sighting], now: float) -> None:
        person = people[index]
        stands = now - self._stands[index].since >= _STANDING_SECONDS
        if (number := self._number_at_home(person.place, free)) is not None:
            if stands:
                self.holders[number] = index
            return
        if homeless := [number for number in free if number not in self._homes]:
            self.holders[min(homeless, key=lambda number: self._away(number, person))] = index
            return
        self._displace(index, people, now, stands=stands)

    def _number_at_home(self, place: Place, free: list[int]) -> int | None:
        """The number of the home here or, if that is taken, one that was last seen in this home."""
        for own, home in self._homes.items():
            if home.holds(*place):
                left = [n for n in free if n in self._last and home.holds(*self._last[n].place)]
                return own if own in free else next(iter(left), None)
        return None

    def _displace(
        self, newcomer: int, people: dict[int, Sighting], now: float, *, stands: bool
    ) -> None:
        """No number is free: take one from whoever has less right to it."""
        person = people[newcomer]
        rivals = {
            holder: people[holder]
            for number, holder in enumerate(self.holders)
            if holder is not None and number not in self._homes
        }
        unseen = [index for index, rival in rivals.items() if not rival.is_seen]
        props = [index for index, rival in rivals.items() if _seems_a_prop(rival, person.markers)]
        if unseen and person.came_at == now:  # most likely the same person, in the next recording
            self.holders[self.holders.index(unseen[0])] = newcomer
            self.replaced.append(unseen[0])
        elif props and person.has_moved:
            self.holders[self.holders.index(props[0])] = None
        elif rivals and stands and self._stage.follow == "nearest":
            farthest = max(rivals, key=lambda index: self._off_centre(rivals[index]))
            if self._off_centre(person) + _CLEARLY_NEARER < self._off_centre(rivals[farthest]):
                self.holders[self.holders.index(farthest)] = None

    def _away(self, number: int, person: Sighting) -> float:
        """Least for the number that was last seen where this person is."""
        last = self._last.get(number)
        return min(math.dist(last.place, person.place), _SAME_PLACE) if last else _SAME_PLACE

    def _off_centre(self, person: Sighting) -> float:
        return math.dist(person.place, self._area.centre)


def _seems_a_prop(person: Sighting, others_markers: float) -> bool:
    # Someone who stands beside another may at first lose an arm's markers to them.
    margin = _FAR_MORE if person.is_tall else _CLEARLY_MORE
    return not person.has_moved and margin * person.markers < others_markers
