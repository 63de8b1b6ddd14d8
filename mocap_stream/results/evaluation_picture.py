"""An evaluation's confusion tables as a picture."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mocap_stream.results.evaluation import Evaluation, Scores
from mocap_stream.results.evaluation_text import confusion_grid
from mocap_stream.saving import replacing

_MOST_NAMED = 40
"""Beyond this many labels, their names would not be legible."""
_LONGEST_NAME = 30


def draw_confusion(evaluation: Evaluation, path: Path) -> None:
    """A panel per performer, in the format of the file's suffix."""
    panels = evaluation.performers or {1: evaluation}
    side = 4 + 0.35 * min(len(evaluation.poses), _MOST_NAMED)
    # A label with dollar signs is text, not TeX; and an SVG's viewer has more fonts than we do.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure(figsize=(side * len(panels), side), layout="constrained")
        for column, (performer, scores) in enumerate(panels.items(), start=1):
            axes = figure.add_subplot(1, len(panels), column)
            axes.set(title=f"Performer {performer}: % of frames", xlabel="given", ylabel="true")
            _draw(axes, scores)
        with replacing(path) as file, warnings.catch_warnings():
            if path.suffix.lower() == ".svg":
                warnings.filterwarnings("ignore", "Glyph .* missing from font")
            figure.savefig(file, format=path.suffix[1:].lower())


def _draw(axes: Axes, scores: Scores) -> None:
    labels, grid = confusion_grid(scores)
    if not labels:
        return
    counts = np.array(grid)
    percent = 100 * counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    axes.imshow(percent, cmap="Blues", vmin=0, vmax=100)
    if len(labels) > _MOST_NAMED:
        return
    names = [label[:_LONGEST_NAME] for label in labels]
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    for row, column in np.argwhere(counts):
        share = percent[row, column]
        text = "<1" if share < 1 else ">99" if 99 < share < 100 else f"{share:.0f}"
        colour = "white" if share > 55 else "black"
        axes.text(column, row, text, ha="center", va="center", color=colour, size=8)
