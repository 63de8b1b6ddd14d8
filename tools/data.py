"""Where the public recordings are. They are not part of the project."""

import os
from pathlib import Path

_BESIDE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared" / "data"
DATA = Path(os.environ.get("MOCAP_STREAM_DATA", _BESIDE_CHECKOUT))
