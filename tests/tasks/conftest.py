import pytest

from pacmarl.tasks import read_rollouts


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="rollouts.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rollouts(tmp_path / name, **options)

    return write_and_read
