import errno
import gzip

import pytest

from svmtk_bridge.errors import InputError
from svmtk_bridge.files import plain_name, read_lines, read_text, replacing_files, write_text

PACKED = gzip.compress("\ufeffcafé\r\n".encode() * 500, mtime=0)


@pytest.mark.parametrize("name", ["a.txt.gz", "a.txt"])
def test_gzip_is_read_whatever_its_name(tmp_path, name):
    (tmp_path / name).write_bytes(PACKED + PACKED)
    assert list(read_lines(tmp_path / name)) == [(n, "café") for n in range(1, 1001)]


def test_plain_text_named_gz_is_read(tmp_path):
    (tmp_path / "a.gz").write_text("plain")
    assert read_text(tmp_path / "a.gz") == "plain"


@pytest.mark.parametrize(
    "content", [PACKED[:2], PACKED[:-9], PACKED[:-8] + bytes(8), PACKED[:10] + b"\xff" * 40]
)
def test_damaged_gzip_is_refused(tmp_path, content):
    (tmp_path / "a.gz").write_bytes(content)
    for read in (read_text, lambda path: list(read_lines(path))):
        with pytest.raises(InputError, match=r"a\.gz: the gzip file is damaged or cut short"):
            read(tmp_path / "a.gz")


def test_an_output_named_gz_is_gzipped(tmp_path):
    with write_text(path := tmp_path / "a.dat.GZ") as stream:
        stream.write("café\n")
    assert gzip.decompress(path.read_bytes()).decode() == "café\n"
    assert plain_name(path) == tmp_path / "a.dat"


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_text() for p in folder.rglob("*")}


@pytest.fixture
def earlier(tmp_path):
    for name in ("report", "plot", "mine"):
        (tmp_path / name).write_text("old")
    return contents(tmp_path)


def test_a_folder_gains_the_new_files_and_loses_the_stale(tmp_path, earlier):
    with replacing_files(tmp_path, [tmp_path / "report", tmp_path / "plot"]) as scratch:
        (scratch / "sub").mkdir()
        for name in ("report", "sub/table"):
            (scratch / name).write_text("new")
    assert contents(tmp_path) == {"report": "new", "sub": False, "sub/table": "new", "mine": "old"}


@pytest.mark.parametrize("folder", [".", "new/deep"])
def test_a_failure_changes_nothing_and_names_the_real_file(tmp_path, earlier, folder):
    with (
        pytest.raises(OSError, match="No space") as caught,
        replacing_files(tmp_path / folder, [tmp_path / "plot"]) as scratch,
    ):
        (scratch / "report").write_text("new")
        with write_text(scratch / "plot"):
            raise OSError(errno.ENOSPC, "No space")
    assert caught.value.filename == str(tmp_path / folder / "plot")
    assert contents(tmp_path) == earlier


def test_nothing_moves_if_one_file_cannot(tmp_path, earlier):
    (tmp_path / "table").mkdir()
    with pytest.raises(InputError, match="table: is a folder"), replacing_files(tmp_path) as new:
        for name in ("report", "table", "plot"):
            (new / name).write_text("new")
    assert contents(tmp_path) == earlier | {"table": False}
