"""The dancer's repertoire. X is to her right and Y ahead, in metres; angles are in degrees."""

from typing import NamedTuple

ANKLE_HEIGHT = 0.08


class Arm(NamedTuple):
    lift: float = 10
    """From hanging; 180 is overhead."""
    plane: float = 0
    """Where it is lifted to: 0 is sideways, 90 ahead."""
    elbow: float = 12
    roll: float = 0
    """Turns the elbow's bend inwards."""


class Leg(NamedTuple):
    """Where the ankle is, and how far the knee and toes turn out."""

    out: float = 0.1
    ahead: float = 0.0
    height: float = ANKLE_HEIGHT
    turnout: float = 15


class Trunk(NamedTuple):
    """Where the hips are, and how the spine bends from them."""

    right: float = 0.0
    ahead: float = 0.0
    height: float = 0.915
    bow: float = 0
    tilt: float = 0
    twist: float = 0


class Posture(NamedTuple):
    trunk: Trunk = Trunk()
    left_arm: Arm = Arm()
    right_arm: Arm = Arm()
    left_leg: Leg = Leg()
    right_leg: Leg = Leg()


REST = Posture()

_WIDE, _CROWN, _ON_HIP = Arm(88, 8, 10), Arm(160, 15, 50, -80), Arm(42, -15, 95, 85)
_HIGH = Arm(138, 5, 5)

POSES = {
    "arms wide": Posture(Trunk(), _WIDE, _WIDE),
    "arabesque": Posture(
        Trunk(-0.08, 0.02, bow=42),
        Arm(145, 85, 5),
        Arm(85, -15, 8),
        right_leg=Leg(0.03, -0.82, 0.78),
    ),
    "grand plié": Posture(
        Trunk(0.2, height=0.6),
        Arm(65, 15, 25),
        Arm(65, 15, 25),
        Leg(turnout=65),
        Leg(0.5, turnout=65),
    ),
    "crown": Posture(Trunk(), _CROWN, _CROWN),
    "lunge": Posture(
        Trunk(0, 0.5, 0.62, bow=5), Arm(165, 85, 5), Arm(165, 85, 5), right_leg=Leg(ahead=0.9)
    ),
    "side bend": Posture(Trunk(0.05, height=0.905, tilt=-42), _ON_HIP, _CROWN),
    "passé": Posture(
        Trunk(-0.08), Arm(65, 65, 60, 80), Arm(65, 65, 60, 80), right_leg=Leg(0.02, 0.05, 0.54, 75)
    ),
    "star": Posture(Trunk(0.27, height=0.865), _HIGH, _HIGH, right_leg=Leg(0.64)),
    "bow": Posture(Trunk(0, -0.14, 0.9, bow=82), Arm(45, -70), Arm(45, -70)),
    "battement": Posture(
        Trunk(-0.08, -0.03, bow=-6), _WIDE, _WIDE, right_leg=Leg(0.05, 0.81, 0.88)
    ),
    "crouch": Posture(Trunk(0, -0.2, 0.45, bow=38), Arm(125, 85, 8), Arm(125, 85, 8)),
    "archer": Posture(
        Trunk(0.2, height=0.85, twist=-10),
        Arm(95, -10, 140),
        Arm(115, 5, 3),
        right_leg=Leg(0.55, turnout=60),
    ),
}
