"""What `info` and `train` say about a model."""

from typing import Any

from mocap_stream.models.model import Example, Model
from mocap_stream.models.repertoire import repertoire
from mocap_stream.results.tables import text_table
from mocap_stream.settings import Settings


def model_facts(model: Model, settings: Settings) -> dict[str, Any]:
    """The method, and each pose with the slug, index and addresses that `settings` give it."""
    nones, *groups = model.examples_by_pose()
    roots = [f"/mocap/{number + 1}" for number in range(settings.performers)]
    poses = [
        {
            **rules.pose._asdict(),
            **_amount(examples),
            "addresses": [
                f"{root}/{kind}/{rules.pose.slug}"
                for root in roots
                for kind in ("pose", "count", "match")
            ],
        }
        for rules, examples in zip(repertoire(model, settings), groups, strict=True)
    ]
    return {
        "method": model.method,
        "options": dict(model.options),
        "poses": poses,
        "none": _amount(nones),
    }


def describe_model(facts: dict[str, Any]) -> str:
    options = "".join(f", {name} {value:.4g}" for name, value in facts["options"].items())
    rows = [
        [*map(pose.get, ("index", "label", "examples", "seconds")), " ".join(pose["addresses"][:3])]
        for pose in facts["poses"]
    ]
    if facts["none"]["examples"]:
        rows.append([0, "none", *facts["none"].values(), ""])
    header = ["index", "pose", "examples", "seconds", "OSC addresses of performer 1"]
    return f"method: {facts['method']}{options}\n\n{text_table(header, rows)}"


def _amount(examples: list[Example]) -> dict[str, float]:
    seconds = sum(example.end - example.start for example in examples)
    return {"examples": len(examples), "seconds": round(seconds, 2)}
