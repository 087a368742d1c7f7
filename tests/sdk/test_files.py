import os
import sys

import pytest
from image_files import PICTURE

import scube
from scube import files
from scube.images.write import write_image

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX modes")


@posix
@pytest.mark.parametrize(
    ("source", "existing", "expected"),
    [
        (0o600, None, 0o600),
        (0o440, None, 0o640),
        (0o777, None, 0o644),
        (0o600, 0o644, 0o600),
        (0o644, 0o600, 0o600),
    ],
)
def test_an_output_is_no_more_open_than_its_input(tmp_path, source, existing, expected):
    photo, output = tmp_path / "in.png", tmp_path / "out.png"
    PICTURE.save(photo)
    photo.chmod(source)
    if existing:
        output.touch(existing)
    umask = os.umask(0o022)
    try:
        write_image(scube.read_image(photo), output)
    finally:
        os.umask(umask)
    assert output.stat().st_mode & 0o777 == expected


@pytest.mark.parametrize("links", [True, False])
def test_of_two_writers_only_one_gets_the_name(tmp_path, monkeypatch, links):
    def unsupported(*_):
        raise PermissionError

    if not links:
        monkeypatch.setattr(os, "link", unsupported)
    path = tmp_path / "out"
    with (
        pytest.raises(scube.OutputError, match="exists"),
        files.atomic_write(path, overwrite=False),
    ):
        files.write_bytes(path, b"first", overwrite=False)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"first"]


def test_only_abandoned_partial_files_are_removed(tmp_path):
    (tmp_path / f".dead{files.PARTIAL_SUFFIX}").touch()
    with files.atomic_write(tmp_path / "out", overwrite=False) as file:
        file.write(b"whole")
        files.remove_abandoned(tmp_path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"whole"]
