"""Changing a model. Each edit returns a new model, and keeps every slug and index."""

from collections.abc import Iterable
from dataclasses import replace

from mocap_stream.errors import ModelError
from mocap_stream.models.model import MAX_POSES, Example, Model
from mocap_stream.models.poses import (
    LEAST_SENSITIVITY,
    MOST_SENSITIVITY,
    NONE,
    Pose,
    clean_label,
    label_key,
    new_pose,
)
from mocap_stream.recognition.methods import learn


def teach(model: Model, examples: Iterable[Example]) -> Model:
    """Add examples, of new poses or of known ones. Start from `Model()` for a new model."""
    poses = {label_key(pose.label): pose for pose in (NONE, *model.poses)}
    slugs = {pose.slug for pose in (*model.poses, *model.retired)}
    old_slugs = _free_slugs(model)
    index = max(pose.index for pose in (NONE, *model.poses, *model.retired))
    taught = list(model.examples)
    for example in examples:
        model = _for_kind_of(example, model, is_first=not taught)
        key = label_key(example.label)
        if key not in poses:
            index += 1
            pose = new_pose(example.label, index, slugs)
            poses[key] = pose._replace(slug=old_slugs.get(key, pose.slug))
            slugs.add(poses[key].slug)
        taught.append(replace(example, label=poses[key].label))
    if len(poses) - 1 > MAX_POSES:
        raise ModelError(f"a model holds at most {MAX_POSES} poses: split them between models")
    return learn(replace(model, poses=tuple(poses.values())[1:], examples=tuple(taught)))


def forget(model: Model, name: str) -> Model:
    """Drop a pose and its examples, or the examples of `none`."""
    pose = NONE if label_key(name) == NONE.label else model.pose(name)
    return learn(
        replace(
            model,
            poses=tuple(other for other in model.poses if other != pose),
            examples=tuple(each for each in model.examples if each.label != pose.label),
            retired=model.retired if pose is NONE else (*model.retired, pose),
        )
    )


def rename(model: Model, name: str, label: str) -> Model:
    pose, label = model.pose(name), clean_label(label)
    if any(label_key(p.label) == label_key(label) for p in (NONE, *model.poses) if p != pose):
        raise ModelError(f"the label {label!r} is taken: choose another")
    examples = tuple(
        replace(each, label=label) if each.label == pose.label else each for each in model.examples
    )
    return replace(_with_pose(model, pose._replace(label=label)), examples=examples)


def set_sensitivity(model: Model, name: str, sensitivity: float) -> Model:
    if not LEAST_SENSITIVITY <= sensitivity <= MOST_SENSITIVITY:
        raise ModelError(f"sensitivity must be from {LEAST_SENSITIVITY} to {MOST_SENSITIVITY:g}")
    return _with_pose(model, model.pose(name)._replace(sensitivity=float(sensitivity)))


def restore(model: Model, earlier: Model) -> Model:
    """Go back to an earlier model, without freeing an index that was given out since."""
    kept = {pose.index for pose in earlier.poses}
    gone = tuple(pose for pose in (*model.retired, *model.poses) if pose.index not in kept)
    return replace(earlier, retired=gone)


def _free_slugs(model: Model) -> dict[str, str]:
    """By label: a forgotten pose that is taught afresh answers at its old address."""
    in_use = {pose.slug for pose in model.poses}
    last_labels = {pose.slug: label_key(pose.label) for pose in model.retired}
    return {label: slug for slug, label in last_labels.items() if slug not in in_use}


def _with_pose(model: Model, changed: Pose) -> Model:
    poses = tuple(changed if pose.index == changed.index else pose for pose in model.poses)
    return replace(model, poses=poses)


def _for_kind_of(example: Example, model: Model, *, is_first: bool) -> Model:
    """The first example decides whether a model is of markers or of silhouettes."""
    if bool(example.clip.masks) == (model.method == "silhouette"):
        return model
    if not is_first:
        raise ModelError("one model cannot hold both markers and silhouettes: start another")
    return replace(model, method="silhouette" if example.clip.masks else "robust", options={})
