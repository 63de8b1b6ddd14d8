"""The recognition method for poses taught from masks."""

from mocap_stream.silhouettes.learning import advice, learn
from mocap_stream.silhouettes.movement import shapes
from mocap_stream.silhouettes.recogniser import Recogniser

__all__ = ["REVISION", "Recogniser", "advice", "learn", "shapes"]

REVISION = 2
