"""Stand-ins for the capture systems' servers. They share no code with the bridges."""

from tools.simulators.cortex import CortexSimulator
from tools.simulators.natnet import NatNetSimulator
from tools.simulators.qtm import QtmSimulator
from tools.simulators.vicon import ViconSimulator

SIMULATORS = {
    "vicon": ViconSimulator,
    "cortex": CortexSimulator,
    "natnet": NatNetSimulator,
    "qtm": QtmSimulator,
}
