"""`mocap-stream silhouettes build` and `query`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mocap_stream.commands.options import EXISTING_FILE, NEW_FILE
from mocap_stream.errors import MocapError

if TYPE_CHECKING:
    from mocap_stream.silhouettes.library import Library
    from mocap_stream.silhouettes.search import Distance, Match

log = logging.getLogger(__name__)

_COLUMNS = ("image", "rank", "source", "frame", "view", "distance")
_MOST_TILES = 2000


@click.group()
def silhouettes() -> None:
    """Build and search a library of rendered figures."""


@silhouettes.command(context_settings={"show_default": True})
@click.argument("motions", metavar="BVH...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("-o", "--output", required=True, type=NEW_FILE, help="The .library file to write.")
@click.option("--views", type=click.IntRange(1, 360), default=12, help="Views of each pose.")
@click.option(
    "--turn",
    type=click.IntRange(1, 180),
    default=180,
    help="How many degrees the performer may turn from facing the camera.",
)
@click.option(
    "--elevation",
    type=click.IntRange(-45, 90),
    default=0,
    help="How many degrees the camera looks down.",
)
@click.option(
    "--spacing",
    type=click.FloatRange(0, 2),
    default=0.2,
    help="Metres by which some joint must differ from every pose kept so far.",
)
@click.option(
    "-m", "--eigenvectors", type=click.IntRange(1, 500), default=100, help="The subspace's size."
)
@click.option("--up", type=click.Choice("xyz", case_sensitive=False), help="The files' up axis.")
def build(motions: tuple[Path, ...], output: Path, views: int, turn: int, **options: Any) -> None:
    """Render figures from BVH motion, and index them."""
    from mocap_stream.silhouettes.building import build_library, spread_views
    from mocap_stream.silhouettes.file import save_library

    _check_output(output, ".library", motions)
    library = build_library(motions, views=spread_views(views, turn), progress=True, **options)
    save_library(library, output)
    click.echo(f"{output}: {len(library)} figures, {len(library.poses)} poses at {views} views")


@silhouettes.command(context_settings={"show_default": True})
@click.argument("library_path", metavar="LIBRARY", type=EXISTING_FILE)
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("-k", type=click.IntRange(1), default=5, help="Matches for each image.")
@click.option(
    "--distance",
    type=click.Choice(["auto", "approximate", "partial", "exact"]),
    default="auto",
    help="auto shortlists by the approximation, then ranks exactly.",
)
@click.option("-m", "--eigenvectors", type=click.IntRange(0), help="Use only the first so many.")
@click.option("--joints", type=NEW_FILE, help="Write the matches' 3D joints to this .json file.")
@click.option("--picture", type=NEW_FILE, help="Draw each image and its matches in this .png file.")
def query(
    library_path: Path,
    images: tuple[Path, ...],
    k: int,
    distance: "Distance",
    eigenvectors: int | None,
    joints: Path | None,
    picture: Path | None,
) -> None:
    """Print the nearest poses to each mask, as CSV."""
    import csv
    import sys

    import msgspec

    from mocap_stream.recordings.spreadsheets import as_text
    from mocap_stream.saving import replacing
    from mocap_stream.silhouettes.file import load_library
    from mocap_stream.silhouettes.masks import read_mask
    from mocap_stream.silhouettes.picture import contact_sheet
    from mocap_stream.silhouettes.search import retrieve

    _check_output(joints, ".json", images)
    _check_output(picture, ".png", images)
    if picture and len(images) * (k + 1) > _MOST_TILES:
        raise MocapError(f"a picture holds {_MOST_TILES} figures: give fewer images, or a lower -k")
    library = load_library(library_path)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(_COLUMNS)
    answers, rows = [], []
    for image in images:
        body = read_mask(image)
        matches = [] if body is None else retrieve(library, body, k, distance, eigenvectors)
        found = [_described(library, rank, match) for rank, match in enumerate(matches, 1)]
        if not found:
            log.warning("%s %s", image, "is empty" if body is None else "is unlike any body")
        for each in found or [{"rank": 1, "source": "none"}]:
            rest = (each.get(column, "") for column in _COLUMNS[3:])
            table.writerow([as_text(str(image)), each["rank"], as_text(each["source"]), *rest])
        if joints:
            answers.append({"image": str(image), "matches": found})
        if picture:
            rows.append((image.name, body, matches))
    if joints:
        with replacing(joints) as file:
            file.write(msgspec.json.encode(answers) + b"\n")
    if picture:
        with replacing(picture) as file:
            file.write(contact_sheet(library, rows))


def _described(library: "Library", rank: int, match: "Match") -> dict[str, Any]:
    from mocap_stream.silhouettes.skeleton import JOINTS

    source, frame = library.origin(match.figure)
    view, places = library.view(match.figure), library.joints(match.figure).astype(float).round(4)
    return {
        "rank": rank,
        "source": source,
        "frame": frame,
        "view": int(view) if view == int(view) else view,
        "distance": round(match.distance, 4),
        "joints": dict(zip(JOINTS, places.tolist(), strict=True)),
    }


def _check_output(path: Path | None, suffix: str, inputs: tuple[Path, ...]) -> None:
    """Before the work, and so that a slip on the command line overwrites nothing else."""
    if path is None:
        return
    if path.suffix.lower() != suffix:
        raise MocapError(f"cannot write {path}: give a name that ends in {suffix}")
    if not path.parent.is_dir():
        raise MocapError(f"cannot write {path}: make the folder {path.parent} first")
    if path.exists() and any(map(path.samefile, inputs)):
        raise MocapError(f"{path} is also an input: write to another file")
