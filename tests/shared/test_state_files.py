import pytest

from verger.shared.errors import VergerError
from verger.shared.registry import VERSION, Mount, Registry
from verger.shared.state_files import save_json


def test_saved_state_is_private_and_reads_back(tmp_path):
    registry = Registry(VERSION, {"a": Mount("uid", "a", "/notes")}, {"b": "a"})
    save_json(file := tmp_path / "registry.json", registry)
    assert Registry.load(file) == registry
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("content", "advice"), [('{"version": 99}', "Upgrade"), ('{"version": 1, "mou', "backup")]
)
def test_state_that_cannot_be_read_is_never_taken_for_empty(tmp_path, content, advice):
    (file := tmp_path / "registry.json").write_text(content)
    with pytest.raises(VergerError, match=advice):
        Registry.load(file)
