"""`python -m tools.benchmarks [NAME...]` runs the benchmarks named, or all of them."""

import pkgutil
from importlib import import_module
from pathlib import Path

import click

NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if not module.name.startswith("_") and not module.ispkg
]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    """Print the benchmark tables as Markdown."""
    for name in names or NAMES:
        import_module(f"tools.benchmarks.{name}").main()


if __name__ == "__main__":
    main()
