"""The command line: a module per subcommand, holding a click command of its own name.

Command modules import the rest of the package inside their functions, so that `--help` is quick.
"""

import atexit
import gc
import logging
import pkgutil
import sys
from importlib import import_module

import click

from mocap_stream.errors import MocapError

_BATCH_COMMANDS = ("train", "classify", "evaluate", "report")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except MocapError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when a pipe's reader has left
        except MemoryError as error:
            remedy = "close other programs, or use a shorter recording or a smaller model"
            raise click.ClickException(f"there is not enough memory: {remedy}") from error
        except OSError as error:
            _drop_unwritable_output()
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


def _drop_unwritable_output() -> None:
    """Or Python tries again on its way out, and prints the same fault as a crash."""
    try:
        click.echo(nl=False)
    except OSError:
        sys.stdout = None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mocap-stream")
def main() -> None:
    """Pose cues from motion capture: unlabeled markers in, OSC out."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("mocap_stream").setLevel(logging.INFO)
    if click.get_current_context().invoked_subcommand in _BATCH_COMMANDS:
        # Searching Numba's objects for garbage, as it loads and at exit, is much of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
