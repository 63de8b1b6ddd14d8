"""Teaching live: how soon a pose is recognised after `stop`, and how long the loop stands still."""

import asyncio
import tempfile
from pathlib import Path
from time import perf_counter, thread_time

from mocap_stream.frames import Frame
from mocap_stream.models.file import save_model
from mocap_stream.models.model import Example, Model
from mocap_stream.pipeline import Pipeline
from mocap_stream.recordings.labels import labels_path, read_labels
from mocap_stream.recordings.loading import load_recording
from mocap_stream.settings import Settings
from mocap_stream.teaching.edits import teach
from mocap_stream.teaching.examples import labelled_examples
from mocap_stream.teaching.live.teacher import Teacher
from tools.benchmarks.harness import print_table
from tools.data import DATA

LESSON = "deep_squat"
LESSON_SECONDS = 7
ROUNDS = 2
METHOD = f"""
The model holds the other exercises of that many people, ten repetitions each, with a label for each
person. The lesson is the first {LESSON_SECONDS} s of a {LESSON} take, at its own pace. It is taught
and undone {ROUNDS} times, from just after the service starts. "Live" is the swap into the pipeline,
and "saved" the reply. The pause is the most processor time that the live loop spends between two
1 ms timers meanwhile, the swap included. Each figure is the worst seen.
"""


def main() -> None:
    people = sorted((DATA / "rehab").iterdir())
    take = load_recording(people[0] / f"{LESSON}.c3d")
    lesson = [frame for frame in take if frame.time < LESSON_SECONDS]
    rows = []
    for count in (0, 1, len(people)):
        model = teach(Model(), [each for person in people[:count] for each in _examples(person)])
        live, saved, pauses = zip(*asyncio.run(_lessons(model, lesson)), strict=True)
        times = (f"{max(each):.2f}" for each in (live, saved))
        rows.append([count, len(model.poses), *times, f"{1000 * max(pauses):.1f}"])
    header = [
        "People",
        "Poses before",
        "Stop to live, s (goal: 1)",
        "Stop to saved, s",
        "Longest pause, ms (a frame: 8.3)",
    ]
    print_table("Teaching live", header, rows)
    print(METHOD)


def _examples(person: Path) -> list[Example]:
    examples = []
    for path in sorted(person.glob("*.c3d")):
        if path.stem != LESSON:
            spans = [
                span if span.label == "none" else span._replace(label=f"{person.name} {span.label}")
                for span in read_labels(labels_path(path))
            ]
            examples += labelled_examples(load_recording(path), spans)
    return examples


async def _lessons(model: Model, lesson: list[Frame]) -> list[tuple[float, float, float]]:
    pipeline, swaps, rounds = Pipeline(model), [], []

    def swap(learned: Model) -> None:
        pipeline.set_model(learned)
        swaps.append(perf_counter())

    with tempfile.TemporaryDirectory() as folder:
        save_model(model, path := Path(folder, "bench.model"))
        async with Teacher(
            path, Settings(), set_model=swap, hold_cues=pipeline.set_mute
        ) as teacher:
            for _ in range(ROUNDS):
                teacher.start(LESSON)
                for frame in lesson:
                    teacher.watch(pipeline.feed(frame))
                    await asyncio.sleep(LESSON_SECONDS / len(lesson))
                stopped, learned, pause = perf_counter(), teacher.stop(), 0.0
                while not learned.done():
                    before = thread_time()
                    await asyncio.sleep(0.001)
                    pause = max(pause, thread_time() - before)
                await learned
                rounds.append((swaps[-1] - stopped, perf_counter() - stopped, pause))
                await teacher.undo()
    return rounds
