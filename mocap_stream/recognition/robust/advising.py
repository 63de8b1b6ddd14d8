"""What a user should hear about the poses that they have taught."""

from collections import Counter
from statistics import median

from mocap_stream.models.model import Example, Model
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.paths import Demonstration, trace
from mocap_stream.recognition.robust.probe import Probe
from mocap_stream.recognition.robust.tolerances import TOLERANCE, differences

_ALIKE = 0.7
"""The deviation from a pose within which its own repetitions mostly fall."""


def advice(model: Model) -> list[str]:
    probe = Probe(Bank.of(model, len(model.poses)), model.options.get("gap", 0.0))
    sentences, alike = [], set()
    for number, examples in enumerate(model.examples_by_pose()[1:], 1):
        demonstrations = [trace(example) for example in examples]
        sentences += _odd_ones(examples, demonstrations)
        close = Counter(
            other
            for each in demonstrations
            for other, deviation in probe.deviations(each.peak).items()
            if other != number and deviation < _ALIKE
        )
        alike |= {
            (max(number, other), min(number, other))
            for other, count in close.items()
            if 2 * count > len(demonstrations)
        }
    labels = ["none", *(pose.label for pose in model.poses)]
    return [
        f"{labels[earlier]} and {labels[later]} are too alike to tell apart: "
        "make them differ more, or forget one"
        for later, earlier in sorted(alike)
    ] + sentences


def _odd_ones(examples: list[Example], demonstrations: list[Demonstration]) -> list[str]:
    apart = [each.overall for each in differences(demonstrations)]
    if len(examples) == 2 and min(apart) > 1.5 * TOLERANCE:
        first, second = examples
        return [
            f"the two demonstrations of {first.label} ({first.origin}; {second.origin}) "
            "are unlike each other: check that both show the pose"
        ]
    limit = max(1.5 * TOLERANCE, 2 * median(apart or [0.0]))
    return [
        f"a demonstration of {example.label} ({example.origin}) is unlike the others: "
        "check that it shows the pose"
        for example, distance in zip(examples, apart, strict=True)
        if distance > limit
    ]
