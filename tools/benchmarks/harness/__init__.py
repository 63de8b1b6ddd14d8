"""What the benchmarks share: timing side by side, and printing a table."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence


def side_by_side(sides: Mapping[str, Callable[[], object]], rounds: int = 7) -> dict[str, float]:
    """Each side's median seconds. They take turns, so that noise falls on all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(1 + rounds):
        for name, work in sides.items():
            start = time.perf_counter()
            work()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(taken[1:]) for name, taken in seconds.items()}


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
