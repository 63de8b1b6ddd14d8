import sys

import pytest
import zmq.auth

from mocap_stream.errors import ConfigError
from mocap_stream.feed.keys import load_keys, make_keys


@pytest.fixture
def pair(tmp_path):
    return make_keys(tmp_path / "stage")


def test_the_command_writes_certificates_that_pyzmq_reads(run, tmp_path):
    public, secret = run("keys", tmp_path / "stage.v2").stdout.splitlines()
    assert public.endswith("stage.v2.key")
    public_key, secret_key = zmq.auth.load_certificate(secret)
    assert zmq.curve_public(secret_key) == public_key
    assert zmq.auth.load_certificate(public) == (public_key, None)


def test_certificates_made_by_pyzmq_are_read(tmp_path):
    public, secret = zmq.auth.create_certificates(tmp_path, "other")
    keys = load_keys(tmp_path / secret, [tmp_path / public])
    assert (keys.public, keys.secret) == zmq.auth.load_certificate(secret)
    assert keys.trusted == (keys.public,)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_only_its_owner_can_read_a_secret(pair):
    assert pair[1].stat().st_mode & 0o077 == 0


def test_a_secret_is_never_shown(pair):
    keys = load_keys(pair[1], [pair[0]])
    assert repr(keys.secret) not in repr(keys)


def test_keys_are_never_overwritten(run, pair):
    before = pair[1].read_bytes()
    assert "exists" in run("keys", pair[0], fails=True).stderr
    assert pair[1].read_bytes() == before


def test_a_file_saved_again_by_notepad_gives_the_same_key(pair):
    before = load_keys(pair[1], [pair[0]])
    for path in pair:
        path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert load_keys(pair[1], [pair[0]]) == before


def test_files_given_the_wrong_way_round_are_named(pair):
    public, secret = pair
    with pytest.raises(ConfigError, match="holds no secret key"):
        load_keys(public, [public])
    with pytest.raises(ConfigError, match="is a secret key"):
        load_keys(secret, [secret])


def test_half_of_the_options_never_gives_an_open_feed(pair):
    for own, trusted in ((pair[1], []), (None, [pair[0]])):
        with pytest.raises(ConfigError, match="needs both"):
            load_keys(own, trusted)


@pytest.mark.parametrize(
    "text", ["", "hello", 'public-key = "short"', f'public-key = "{"#" * 40}"']
)
def test_a_damaged_file_is_refused(pair, text):
    pair[0].write_text(text)
    with pytest.raises(ConfigError, match="not a key file"):
        load_keys(pair[1], [pair[0]])
