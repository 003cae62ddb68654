import errno
from pathlib import Path

import pytest

from threeq.core import InputError, ThreeqError
from threeq.files import whole_output


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_an_output_appears_only_when_whole(tmp_path):
    with whole_output(tmp_path / "out.csv", force=False) as partial:
        partial.write_text("all")
        assert not (tmp_path / "out.csv").exists()
    assert names(tmp_path) == ["out.csv"]


def test_a_full_disk_leaves_the_old_output_and_nothing_else(tmp_path):
    (path := tmp_path / "out.csv").write_text("edited")
    with (
        pytest.raises(ThreeqError, match=r"out\.csv: No space left"),
        whole_output(path, force=True) as partial,
    ):
        partial.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert (names(tmp_path), path.read_text()) == (["out.csv"], "edited")


def test_an_existing_file_needs_force_and_the_input_is_safe_even_then(tmp_path):
    (path := tmp_path / "in.csv").write_text("mine")
    with pytest.raises(InputError, match="--force"), whole_output(path, force=False):
        pass
    (tmp_path / "alias.csv").hardlink_to(path)
    with pytest.raises(InputError, match="is the input"), whole_output(tmp_path / "alias.csv", True, [path]):
        pass


def test_a_second_run_onto_one_output_is_refused_and_harms_nothing(tmp_path):
    with whole_output(tmp_path / "out.csv", force=True) as partial:
        partial.write_text("first")
        with pytest.raises(InputError, match="another run"), whole_output(tmp_path / "out.csv", force=True):
            pass
    assert (tmp_path / "out.csv").read_text() == "first"


def test_work_is_kept_when_excel_holds_the_output(tmp_path, monkeypatch):
    def held(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "replace", held)
    (path := tmp_path / "out.xlsx").write_text("open")
    with pytest.raises(ThreeqError, match=r"Excel.*out-2\.xlsx"), whole_output(path, force=True) as partial:
        partial.write_text("finished")
    assert (path.read_text(), (tmp_path / "out-2.xlsx").read_text()) == ("open", "finished")


def test_a_file_saved_during_the_run_is_not_overwritten(tmp_path):
    path = tmp_path / "out.csv"
    with pytest.raises(ThreeqError, match=r"out-2\.csv"), whole_output(path, force=False) as partial:
        partial.write_text("ours")
        path.write_text("theirs")
    assert path.read_text() == "theirs"
