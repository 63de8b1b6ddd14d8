from pathlib import Path

import click

from mocap_stream.commands.options import NEW_FILE


@click.command()
@click.argument("name", type=NEW_FILE)
def keys(name: Path) -> None:
    """Make a key pair for an encrypted feed.

    Writes NAME.key_secret, which stays on this machine, and NAME.key, which goes to the other
    end. Make a pair on each machine, swap the .key files, then:

    \b
      mocap-stream bridge vicon 127.0.0.1 --feed tcp://192.168.1.10:5555 \\
          --feed-key capture.key_secret --feed-trust stage.key
      mocap-stream serve --model show.model --feed tcp://192.168.1.10:5555 \\
          --feed-key stage.key_secret --feed-trust capture.key
    """
    from mocap_stream.feed.keys import make_keys

    for path in make_keys(name):
        click.echo(path)
