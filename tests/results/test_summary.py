from mocap_stream.cues.events import Event
from mocap_stream.models.poses import Pose
from mocap_stream.results.summary import absences, movements, movements_csv

SIT = Pose("sit", "sit", 1)
EVENTS = [
    Event(1.0, 1, "arrive"),
    Event(2.0, 1, "enter", SIT, 1),
    Event(3.0, 2, "attempt", SIT, best=0.61),
    Event(4.0, 1, "exit", SIT, 1, "lost", held=1.5, best=0.9),
    Event(4.0, 1, "leave"),
]


def test_an_attempt_is_listed_with_its_best_match():
    assert movements_csv(movements(EVENTS)).decode("utf-8-sig").replace('"', "").splitlines() == [
        "performer,label,kind,number,time,held,best_score,best_match,ended",
        "1,sit,repetition,1,2.0,1.5,0.9,,lost",
        "2,sit,attempt,1,3.0,,,0.61,",
    ]


def test_absences_lie_before_arriving_and_after_leaving():
    assert absences(EVENTS, 1, 9.0) == [(0, 1), (4, 9)]
    assert absences(EVENTS[:1], 1, 9.0) == [(0, 1)]
