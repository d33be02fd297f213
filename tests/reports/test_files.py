import os
import stat

import pytest

from lmcheck.errors import InputError
from lmcheck.reports.files import write_atomically, write_with_figures


@pytest.fixture
def full_disk(monkeypatch):
    replace = os.replace

    def fail_for_documents(source, target):
        if not str(target).endswith(".png"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_for_documents)


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, full_disk):
    (path := tmp_path / "r.md").write_text("earlier")
    with pytest.raises(InputError, match="No space left"):
        write_with_figures(path, b"later", {"figures/a.png": b"image"})
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_a_figure_never_replaces_another_file(tmp_path):
    (tmp_path / "figures").mkdir()
    (theirs := tmp_path / "figures/a.png").write_bytes(b"theirs")
    with pytest.raises(InputError, match="in the way"):
        write_with_figures(tmp_path / "r.md", b"text", {"figures/a.png": b"ours"})
    assert theirs.read_bytes() == b"theirs"
    assert not (tmp_path / "r.md").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (real := tmp_path / "real.html").write_text("earlier")
    real.chmod(0o600)
    (link := tmp_path / "link.html").symlink_to(real)
    write_atomically(link, b"later")
    assert link.is_symlink()
    assert real.read_text() == "later"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a file"):
        write_atomically(tmp_path, b"")
