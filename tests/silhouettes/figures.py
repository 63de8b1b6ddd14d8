"""A made-up skeleton and its poses, so that most tests need no recordings."""

import numpy as np

from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.silhouettes.masks import encode
from mocap_stream.silhouettes.skeleton import JOINTS
from tools.simulators.camera import photographed, ragged

NAMES = ("{Side}Arm", "{Side}ForeArm", "{Side}Hand", "{Side}UpLeg", "{Side}Leg", "{Side}Foot")


def write_bvh(path, angles, names=NAMES, scale=1.0, z_up=False):
    """Y up, facing +Z. A row of angles raises left arm, left leg, right arm, right leg sideways."""

    def block(kind, offset, inside=""):
        channels = "" if kind == "End Site" else "CHANNELS 3 Zrotation Xrotation Yrotation\n"
        return (
            f"{kind}\n{{\nOFFSET {' '.join(str(scale * v) for v in offset)}\n{channels}{inside}}}\n"
        )

    def chain(labels, offsets):
        if not labels:
            return block("End Site", offsets[0])
        return block(f"JOINT {labels[0]}", offsets[0], chain(labels[1:], offsets[1:]))

    body = chain(["Spine", "Head"], [(0, 25, 0), (0, 42, 0), (0, 17, 0)])
    for side, x in (("Left", 1), ("Right", -1)):
        own = [name.format(Side=side, S=side[0], s=side[0].lower()) for name in names]
        body += chain(own[:3], [(19 * x, 52, 0), (0, -30, 0), (0, -26, 0), (0, -16, 0)])
        body += chain(own[3:], [(9 * x, 0, 0), (0, -44, 0), (0, -42, 0), (0, -6, 16)])
    rows = np.zeros((len(angles), 15, 3))
    rows[:, 3::3, 0] = np.reshape(angles, (-1, 4)) * [1, 1, -1, -1]
    rows[:, 0, 1] = 90 * z_up
    lines = "".join(" ".join(map(str, row.ravel())) + "\n" for row in rows)
    motion = f"MOTION\nFrames: {len(rows)}\nFrame Time: 0.04\n{lines}"
    path.write_text(f"HIERARCHY\n{block('ROOT Hips', (0, 0, 0), body)}{motion}")
    return path


def pose(left_arm=10, right_arm=10, left_leg=3):
    """Facing the camera, with limbs raised sideways by so many degrees."""
    trunk = {"pelvis": 0.92, "spine": 1.17, "neck": 1.44, "head": 1.59, "crown": 1.76}
    at = {name: (0, 0, z) for name, z in trunk.items()}
    arm = {"shoulder": 0, "elbow": 0.3, "wrist": 0.56, "hand": 0.72}
    leg = {"hip": 0, "knee": 0.44, "ankle": 0.86, "toe": 0.92}
    for side, sign, limb, x, z, degrees in (
        ("left", 1, arm, 0.19, 1.44, left_arm),
        ("right", -1, arm, 0.19, 1.44, right_arm),
        ("left", 1, leg, 0.09, 0.92, left_leg),
        ("right", -1, leg, 0.09, 0.92, 3),
    ):
        sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        at |= {f"{side}_{j}": (sign * (x + d * sin), 0, z - d * cos) for j, d in limb.items()}
    return np.array([at[name] for name in JOINTS], np.float32)


def repetitions(count, limb="left_arm", degrees=90):
    """At 25 Hz, each takes 3 s and is held from 1.2 s to 2 s."""
    way = np.interp(np.arange(75 * count) / 25 % 3, [0.6, 1.2, 2, 2.6], [10, degrees, degrees, 10])
    return [pose(**{limb: angle}) for angle in way]


def masks(poses, **camera):
    random = np.random.default_rng(len(poses))
    return [
        Frame(n, n / 25, NO_MARKERS, encode(ragged(photographed(each, **camera), random)))
        for n, each in enumerate(poses)
    ]
