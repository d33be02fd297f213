import warnings

import pytest

import lmcheck


@pytest.fixture
def read(tmp_path):
    """Save text as a file and read it. The reader's notes are kept in ``read.notes``."""

    def read(content, *args, name="data.csv", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("error")
            warnings.simplefilter("always", lmcheck.LmcheckWarning)
            frame = lmcheck.read_data(path, *args, **options)
        read.notes = "\n".join(str(warning.message) for warning in caught)
        return frame

    return read
