"""A model: the poses, the raw examples they were taught from, and what a method learned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mocap_stream.errors import ModelError
from mocap_stream.frames import Clip, Frame
from mocap_stream.models.poses import NONE, Pose, label_key

MAX_POSES = 10_000

Learned = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Example:
    """One performer holding a pose from `start` to `end`. Earlier frames show the way into it."""

    label: str
    clip: Clip
    start: float
    end: float
    origin: str = ""
    """Where it came from, for messages."""

    def hold(self) -> list[Frame]:
        return [frame for frame in self.clip if self.start <= frame.time < self.end]

    def approach(self) -> list[Frame]:
        return [frame for frame in self.clip if frame.time < self.start]


@dataclass(frozen=True)
class Model:
    """Never changed in place: teaching returns a new one."""

    method: str = "robust"
    poses: tuple[Pose, ...] = ()
    examples: tuple[Example, ...] = ()
    """Each carries the label of one of the poses, or `none`."""
    retired: tuple[Pose, ...] = ()
    """Forgotten poses, whose slugs and indices no other pose may take."""
    options: Mapping[str, float] = field(default_factory=dict)
    """The method's constants, such as the paper's resolution."""
    learned: Learned = field(default_factory=dict)
    """Derived from the examples. A method of another `revision` derives it afresh."""
    revision: int = 0

    def find(self, name: str) -> Pose | None:
        """The pose with this label, in any letter case, or else with this slug."""
        key = label_key(name)
        by_label = (pose for pose in self.poses if label_key(pose.label) == key)
        by_slug = (pose for pose in self.poses if pose.slug == key)
        return next(by_label, None) or next(by_slug, None)

    def pose(self, name: str) -> Pose:
        if pose := self.find(name):
            return pose
        known = ", ".join(pose.label for pose in self.poses[:20]) or "no poses"
        raise ModelError(f"the model has no pose {name!r}; it has {known}")

    def examples_by_pose(self) -> list[list[Example]]:
        """The examples of `none`, then those of each pose in order."""
        groups: dict[str, list[Example]] = {pose.label: [] for pose in (NONE, *self.poses)}
        for example in self.examples:
            groups[example.label].append(example)
        return list(groups.values())

    def learned_array(
        self, name: str, dtype: DTypeLike, shape: tuple[int | None, ...]
    ) -> NDArray[Any]:
        """A learned array, checked before a kernel trusts it. None allows any length."""
        array = self.learned.get(name)
        if (
            array is None
            or array.dtype != dtype
            or array.ndim != len(shape)
            or any(want not in (None, size) for want, size in zip(shape, array.shape, strict=True))
        ):
            raise damaged(f"its {name} do not fit its poses")
        # A record's alignment flag is lost in the file, and Numba would compile afresh without it.
        return np.ascontiguousarray(array).view(dtype)


def damaged(cause: str) -> ModelError:
    remedy = "learn it again with `mocap-stream train --update -o MODEL`"
    return ModelError(f"the model is damaged ({cause}): {remedy}")
