import json

import pytest

from tests.support.client import write_files
from verger.shared.obsidian import NO_OBSIDIAN, ObsidianSettings, read_settings


def settings_of(root, files):
    write_files(root / ".obsidian", files)
    return read_settings(root)


def test_core_and_plugin_settings_are_read_as_people_save_them(tmp_path):
    assert read_settings(tmp_path) == NO_OBSIDIAN
    app = {
        "userIgnoreFilters": ["Archive/", "/draft-\\d+/", "/(/"],
        "attachmentFolderPath": "./img",
    }
    files = {
        "app.json": json.dumps(app).encode("utf-16"),
        "templates.json": '\ufeff{"folder": "/Meta\\\\Forms/ "}',
        "daily-notes.json": '{"folder": "", "template": "Day"}',
        "plugins/periodic-notes/data.json": '{"weekly": {"folder": "Weeks"}, "daily": 3}',
        "plugins/templater-obsidian/data.json": '{"templates_folder": "T"}',
    }
    settings = settings_of(tmp_path, files)
    assert settings.daily_folders == ("Weeks",)
    paths = ["meta/forms/a.md", "Day.md", "T/b/c.md", "Tides.md", "archive/a.md", "b/draft-1.md"]
    assert list(filter(settings.is_template, paths)) == paths[:3]
    assert list(filter(settings.is_excluded, paths)) == paths[4:]
    assert settings.attachment_folder_for("people/jo.md") == "people/img"


@pytest.mark.parametrize("text", ["", "{", "[]", '{"folder": 3}', '{"folder": "\\ud800"}'])
def test_a_damaged_file_names_no_folder(tmp_path, text):
    assert settings_of(tmp_path, {"daily-notes.json": text}) == ObsidianSettings(present=True)
