import pytest

from ibex.engine.store import Store


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    file = Store.at(tmp_path / "new" / "file")
    with file.replacing() as sink:
        sink.write(b"old")
    with pytest.raises(OSError, match="disk full"), file.replacing() as sink:
        sink.write(b"half")
        raise OSError("disk full")
    assert {path.name: path.read_bytes() for path in (tmp_path / "new").iterdir()} == {"file": b"old"}
