import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def old_folder(tmp_path):
    """A folder of lessons as `vtlib init` made it in release 0.1.0, less the notebooks' outputs."""
    with tarfile.open(Path(__file__).with_name("folder.tar.xz")) as archive:
        for member in archive:
            path = tmp_path / "old" / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return tmp_path / "old"
