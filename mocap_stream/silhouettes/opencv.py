"""OpenCV, which comes with the `camera` extra. Import it from here."""

from typing import Any

from numpy.typing import NDArray

from mocap_stream.errors import MocapError

try:
    import cv2
except ImportError as error:
    raise MocapError(
        f"silhouettes need OpenCV ({error}): in the project's folder, run pip install '.[camera]'"
    ) from None

__all__ = ["Image", "cv2"]

Image = NDArray[Any]

# Our images are small: waking other threads costs more than they save.
cv2.setNumThreads(1)
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
