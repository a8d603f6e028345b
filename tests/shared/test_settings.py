from pathlib import Path

import pytest

from verger.shared.errors import VergerError
from verger.shared.settings import Settings


def test_by_default_only_loopback_is_served_and_only_home_is_mounted():
    settings = Settings.from_env({})
    assert (settings.host, settings.port) == ("127.0.0.1", 7777)
    assert settings.roots == (Path.home().resolve(), Path.home().resolve() / "vaults")


def test_an_empty_variable_is_an_unset_one():
    assert Settings.from_env({"VERGER_MODEL": "", "VERGER_PORT": ""}) == Settings.from_env({})


def test_a_wrong_value_is_refused_by_name():
    with pytest.raises(VergerError, match="VERGER_PORT"):
        Settings.from_env({"VERGER_PORT": "http"})
