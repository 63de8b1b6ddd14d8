"""A generated person, posed by joint angles, who follows a script."""

import numpy as np

import mocap_stream as ms

REST = {}
SIDE = {"right": 90}
OVERHEAD = {"right": 175}
LEFT_OVERHEAD = {"left": 175}
BOTH_OVERHEAD = {"right": 175, "left": 175}
KICK = {"leg": 70}
SQUAT = {"knees": 60}
LYING = {"tilt": 90}


def body(right=10, left=10, leg=0, knees=0, tilt=0, x=0, yaw=0, per_limb=6):
    """Facing +x. Arms rise sideways and the right leg forwards, in degrees."""
    right, left, leg, knees, tilt, yaw = np.radians([right, left, leg, knees, tilt, yaw])
    skin = np.random.default_rng(1).normal(0, 0.02, (5, per_limb, 3))
    along = np.linspace(0.25, 1, per_limb)[:, None]
    hips = np.array([0, 0, 0.05 + 0.9 * np.cos(knees)])
    limbs = [hips + along * (0, 0, 0.75) + (0.08, 0, 0) * np.cos(9 * along)]
    for side, angle, lift in ((-1, right, leg), (1, left, 0)):
        shoulder = hips + np.array([0, 0.2 * side, 0.5])
        limbs.append(shoulder + 0.7 * along * (0.2, side * np.sin(angle), -np.cos(angle)))
        ahead = np.sin(lift) * along + np.sin(knees) * np.minimum(along, 1 - along) + along**8 / 6
        down = np.cos(lift) * np.cos(knees) * along
        limbs.append(hips + 0.9 * np.hstack([ahead, 0 * along + 0.13 * side, -down]))
    cos, sin = np.cos(tilt), np.sin(tilt)
    markers = np.concatenate(limbs + skin) @ [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]
    cos, sin = np.cos(yaw), np.sin(yaw)
    return markers @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]] + (x, 0, 0.12 * np.sin(tilt))


def perform(*script, rate=100, per_limb=6, seed=0):
    """Each step is `(pose, seconds to get there, seconds to stay)`. It starts at rest."""
    neutral = {"right": 10, "left": 10, "leg": 0, "knees": 0, "tilt": 0, "x": 0, "yaw": 0}
    angles = [np.array([*neutral.values()], float)]
    for pose, move, stay in script:
        start, end = angles[-1], np.array([*(neutral | pose).values()])
        shares = (1 - np.cos(np.linspace(0, np.pi, round(move * rate) + 1)[1:])) / 2
        angles += [start + share * (end - start) for share in shares] + [end] * round(stay * rate)
    noise = np.random.default_rng(seed)
    shapes = (noise.normal(body(*each, per_limb=per_limb), 0.0005) for each in angles)
    return list(ms.frames_from(shapes, rate))


def visit(*poses, stay=0.6):
    """A script that goes to each pose from rest, and back."""
    steps = [step for pose in poses for step in ((pose, 0.8, stay), (REST, 0.8, 0.4))]
    return [(REST, 0, 0.4), *steps]


def shown(label, pose, **options):
    return ms.demonstration(perform(*visit(pose), **options), label)


def taught(per_limb=6, **poses):
    examples = (each for label in poses for each in shown(label, poses[label], per_limb=per_limb))
    return ms.teach(ms.Model(), examples)


def cues(model, frames, settings=None):
    events = ms.classify(model, frames, settings).events
    return [event.pose.label for event in events if event.kind == "enter"]
