"""Recognition that survives hidden markers, ghosts and other bodies' sizes.

A demonstration is kept as a path of marker clouds from rest into the pose. The cascade picks the
paths that a frame could be on; each is fitted to the frame, marker to marker, which tells how far
along the path the body is and how far off it.
"""

from mocap_stream.recognition.robust.advising import advice
from mocap_stream.recognition.robust.learning import REVISION, learn
from mocap_stream.recognition.robust.recogniser import Recogniser

__all__ = ["REVISION", "Recogniser", "advice", "learn"]
