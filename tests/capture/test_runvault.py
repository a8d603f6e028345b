import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from verger.capture import runvault
from verger.capture.runvault import RunVault, code_block

SECRET = "sk-" + "a1" * 12


@pytest.fixture
def runs(tmp_path):
    runs = RunVault(str(tmp_path / "vault"))
    runs.create_run_dir("Draft the launch note")
    return runs


def inside(runs, path):
    return Path(path).relative_to(runs.run_dir).as_posix()


def code_blocks(markdown):
    return [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"]


@pytest.mark.parametrize(
    ("prompt", "slug"),
    [
        ("Draft the launch note!", "draft-the-launch-note"),
        ("Réunion à Zürich 港口", "réunion-à-zürich-港口"),
        ("../../etc", "etc"),
        ("🧭", "run"),
        ("word " * 40, "word-" * 9 + "word"),
        ("𠀀" * 90, "𠀀" * 50),
        (f"key {SECRET}", "key-redacted"),
    ],
)
def test_a_run_is_named_by_its_time_and_its_prompt(tmp_path, prompt, slug):
    run = Path(RunVault(tmp_path).create_run_dir(prompt))
    assert run.is_dir()
    assert run.parent == tmp_path
    assert re.fullmatch(rf"\d{{8}}_\d{{6}}_{slug}", run.name)


def test_runs_begun_in_one_second_get_a_directory_each(tmp_path, monkeypatch):
    monkeypatch.setattr(runvault, "now", lambda: datetime(2031, 2, 3, 14, 15, 30, tzinfo=UTC))
    with ThreadPoolExecutor(8) as pool:
        made = set(pool.map(lambda _: RunVault(tmp_path).create_run_dir("same"), range(8)))
    assert len(made) == 8
    assert str(tmp_path / "20310203_141530_same") in made


def test_the_first_artifact_takes_the_folders_name_and_none_is_replaced(runs):
    paths = [runs.save_artifact("01_Draft the note", "llm_response", n) for n in "abc"]
    assert [inside(runs, path) for path in paths] == [
        "01_draft-the-note/01_draft-the-note.md",
        "01_draft-the-note/llm_response.md",
        "01_draft-the-note/llm_response_1.md",
    ]
    assert [Path(path).read_text() for path in paths] == ["a", "b", "c"]


def test_artifacts_saved_at_once_all_survive(runs):
    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(lambda n: runs.save_artifact("01_a", "b", str(n)), range(30)))
    assert [Path(path).read_text() for path in paths] == [str(n) for n in range(30)]


@pytest.mark.parametrize(
    "path",
    [
        "00_planning/task_list.md",
        "00_plan-trace/trace.md",
        "98_dispatch/delivery_record.md",
        "98_dispatch/delivery_record_dryrun.md",
        "99_summary/final_answer.md",
    ],
)
def test_the_fixed_files_keep_their_names(runs, path):
    assert inside(runs, runs.save_artifact(*path.split("/"), "text")) == path


@given(st.text() | st.sampled_from(["..", "../..", "/etc", "a/../../b"]), st.text())
def test_no_name_leads_out_of_the_run(runs, step, name):
    path = Path(runs.save_artifact(step, name, "text")).resolve()
    assert runs.run_dir.resolve() in path.parent.parents
    assert path.suffix == ".md"


def test_other_content_is_fenced_as_json_or_else_as_text(runs):
    content = {"tasks": ["écrire", "```"], "done": False}
    saved = Path(runs.save_artifact("01_a", "b", content)).read_text()
    assert json.loads(code_blocks(saved)[0]) == content
    assert Path(runs.save_artifact("01_a", "b", {3j})).read_text() == "```text\n{3j}\n```\n"


@given(st.text("`~\n a#"))
def test_a_fence_survives_content_that_holds_fences(text):
    assert code_blocks(f"{code_block(text)}\n# After\n") == [f"{text}\n"]


def test_transcripts_are_numbered_and_hold_the_whole_exchange(runs):
    first = runs.save_llm_transcript("step planning", "Plan ```it```", "Be brief", "Done", {"n": 1})
    second = runs.save_llm_transcript("step planning", "Again", "Be brief", TimeoutError("slow"))
    assert inside(runs, first) == "llm_transcripts/step-planning_1.md"
    assert inside(runs, second) == "llm_transcripts/step-planning_2.md"
    blocks = code_blocks(Path(first).read_text())
    assert blocks == ['{\n  "n": 1\n}\n', "Be brief\n", "Plan ```it```\n", "Done\n"]
    assert "## Error\n\n```text\nTimeoutError('slow')" in Path(second).read_text()


@pytest.mark.parametrize("content", [f"a\n{SECRET}", {"a": [f"a\n{SECRET}"]}, {f"a\t{SECRET}"}])
def test_secrets_reach_no_file_or_name(runs, content):
    artifact = runs.save_artifact(SECRET, SECRET, content)
    transcript = runs.save_llm_transcript(SECRET, SECRET, SECRET, content, {"key": content})
    for path in (artifact, transcript):
        assert SECRET not in path + Path(path).read_text()
        assert "[redacted]" in Path(path).read_text()


def test_saving_before_a_run_has_begun_is_refused(tmp_path):
    with pytest.raises(RuntimeError, match="create_run_dir"):
        RunVault(tmp_path).save_artifact("01_a", "b", "c")
    assert list(tmp_path.iterdir()) == []


def test_the_documented_example_runs_on_the_standard_library_alone(tmp_path):
    root = Path(__file__).parents[2]
    example = re.search(r"```python\n(.*?)```", (root / "docs/capture.md").read_text(), re.DOTALL)[
        1
    ]
    env = {"PYTHONPATH": f"{root / 'shared'}:{root / 'services/capture'}"}
    subprocess.run([sys.executable, "-S", "-c", example], cwd=tmp_path, env=env, check=True)
    (run,) = (tmp_path / "vault").iterdir()
    assert sorted(file.relative_to(run).as_posix() for file in run.rglob("*.md")) == [
        "00_planning/task_list.md",
        "01_draft-the-note/01_draft-the-note.md",
        "99_summary/final_answer.md",
        "llm_transcripts/drafting_1.md",
    ]
