import sys

import pytest

from mocap_stream.saving import replacing

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and links")


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path):
        raise KeyboardInterrupt
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_an_error_names_the_file_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError) as caught, replacing(tmp_path / "absent" / "file"):
        pass
    assert caught.value.filename == str(tmp_path / "absent" / "file")


def test_the_longest_name_can_be_saved(tmp_path):
    with replacing(tmp_path / ("n" * 255)) as file:
        file.write(b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


@posix_only
def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "file").touch(0o600)
    with replacing(tmp_path / "file"):
        pass
    assert (tmp_path / "file").stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_link_keeps_pointing_at_the_file(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "file")
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "file").read_bytes() == b"new"
