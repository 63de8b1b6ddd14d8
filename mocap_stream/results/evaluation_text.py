"""An evaluation for the terminal."""

from mocap_stream.results.evaluation import Evaluation, Mistake, Score, Scores
from mocap_stream.results.tables import text_table

_MOST_MISTAKES = 20


def describe_evaluation(evaluation: Evaluation) -> str:
    parts = []
    for performer, scores in evaluation.performers.items():
        title = f"Performer {performer}"
        if scores.hold_accuracy is not None:
            title += f": {scores.hold_accuracy:.1%} of hold frames right"
        parts += [title, _by_pose(scores), _confusion(scores)]
    if evaluation.untaught:
        parts.append(f"Not in the model, so right when none: {', '.join(evaluation.untaught)}")
    if evaluation.unjudged_cues:
        parts.append("Unjudged cues fall in unlabelled time: label it to have them judged.")
    if mistakes := [each for each in evaluation.mistakes if each.kind != "unjudged"]:
        parts.append(_mistakes(mistakes))
    return "\n\n".join(parts)


def confusion_grid(scores: Scores) -> tuple[list[str], list[list[int]]]:
    """The labels that occur, and the frames of each (rows) that were given each (columns)."""
    labels = list(scores.poses)
    labels += sorted({label for row in scores.confusion.values() for label in row} - set(labels))
    rows = [scores.confusion.get(label, {}) for label in labels]
    return labels, [[row.get(label, 0) for label in labels] for row in rows]


def _by_pose(scores: Scores) -> str:
    def row(name: str, score: Score) -> list[object]:
        accuracy = None if score.accuracy is None else f"{score.accuracy:.1%}"
        delay = None if score.median_delay is None else f"{score.median_delay:+.2f} s"
        cues = score.missed_cues, score.false_cues, score.unjudged_cues
        return [name, score.frames, accuracy, score.holds, *cues, delay]

    return text_table(
        ["pose", "frames", "accuracy", "holds", "missed", "false", "unjudged", "cue delay"],
        [*(row(label, score) for label, score in scores.poses.items()), row("(all)", scores)],
    )


def _confusion(scores: Scores) -> str:
    labels, grid = confusion_grid(scores)
    names = [f"({number + 1})" for number in range(len(labels))]
    return text_table(
        ["confusion: true \\ given", *names],
        [
            [f"{name} {label}", *(count or "." for count in counts)]
            for name, label, counts in zip(names, labels, grid, strict=True)
        ],
    )


def _mistakes(mistakes: list[Mistake]) -> str:
    rows = [
        [each.kind, each.label, each.performer, f"{each.time:.2f}", each.recording]
        for each in mistakes[:_MOST_MISTAKES]
    ]
    table = text_table(["cue", "pose", "performer", "time", "recording"], rows)
    more = len(mistakes) - len(rows)
    return f"{table}\n... and {more} more: --json lists them all" if more else table
