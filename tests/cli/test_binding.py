"""Identity, binding files and `init`. No server runs."""

import hashlib
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.client import git, snapshot
from verger.cli.binding.file import read_binding
from verger.cli.binding.identity import normalize_remote
from verger.shared.registry import VERSION, Registry
from verger.shared.state_files import save_json


def bind(folder=".", name=".verger.json", **content):
    Path(folder).mkdir(parents=True, exist_ok=True)
    (Path(folder) / name).write_text(json.dumps(content))


def repository(**remotes):
    git(".", "init")
    for name, url in remotes.items():
        git(".", "remote", "add", name, url)


def enter(monkeypatch, folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(folder)


def identity(shell):
    status = shell.json("status")
    return status["projectId"], status["identitySource"]


def path_hash(folder):
    return hashlib.sha256(bytes(folder)).hexdigest()[:8]


def test_a_file_at_the_git_root_binds_every_folder_below_it(offline, monkeypatch):
    repository(origin="git@github.com:O/R.git")
    bind(projectId="harbour")
    file = Path.cwd() / ".verger.json"
    enter(monkeypatch, "src/deep")
    assert identity(offline) == ("harbour", "file")
    assert offline.json("status")["configFilePath"] == str(file)


def test_discovery_stops_at_the_git_root(offline):
    bind("..", projectId="outer")
    assert identity(offline) == ("outer", "file")
    repository()
    assert identity(offline)[1] == "path"


def test_the_closest_file_wins(offline, monkeypatch):
    bind(projectId="far")
    bind("a", ".spec-memo.json", projectId="near")
    enter(monkeypatch, "a/b")
    assert identity(offline) == ("near", "file")


def test_verger_json_wins_over_the_other_name_beside_it(offline):
    bind(name=".spec-memo.json", projectId="old")
    bind(projectId="new")
    assert identity(offline) == ("new", "file")


def test_a_file_in_a_vault_root_is_skipped(offline, monkeypatch):
    bind(projectId="repository")
    bind("notes", projectId="synced-in")
    bind("notes", "vault.json")
    enter(monkeypatch, "notes/people")
    assert identity(offline) == ("repository", "file")
    bind(offline.settings.vaults, projectId="all-vaults")
    monkeypatch.chdir(offline.settings.vaults)
    assert identity(offline)[1] == "path"


@pytest.mark.parametrize("id", ["  Harbour-2 ", "sk-billing-service-api-keys"])
def test_the_id_is_trimmed_and_lower_cased(offline, id):
    bind(projectId=id)
    assert identity(offline) == (id.strip().lower(), "file")


@pytest.mark.parametrize("id", ["../etc", "", "all", "..", "two words", 7, None, ["a"]])
def test_an_invalid_id_falls_through_to_the_remote_with_a_warning(offline, monkeypatch, id):
    repository(origin="git@github.com:O/R.git")
    bind(projectId="farther")
    bind("a", projectId=id)
    monkeypatch.chdir("a")
    assert identity(offline) == ("github.com-o-r", "git")
    assert offline.json("status")["configFilePath"] is None
    assert ".verger.json" in offline.run("status").stderr


@pytest.mark.parametrize(
    "content",
    [b"", b'{"projectId": "a",}', b"[]", b"\xff{", b"[" * 5000, b" " * 70_000 + b"{}"],
    ids=["empty", "comma", "list", "binary", "deep", "huge"],
)
def test_a_broken_file_is_named_and_binds_nothing(offline, content):
    Path(".verger.json").write_bytes(content)
    assert identity(offline)[1] == "path"
    assert ".verger.json is ignored" in offline.run("status").stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_binds_the_same(offline, encoding):
    Path(".verger.json").write_text('{\r\n"projectId": "harbour"\r\n}\r\n', encoding=encoding)
    assert identity(offline) == ("harbour", "file")


def test_redirects_lead_to_the_canonical_id_even_with_no_server(offline):
    save_json(offline.settings.registry_file, Registry(VERSION, {}, {"a": "b", "b": "c"}))
    bind(projectId="a")
    assert identity(offline) == ("c", "file")
    assert "c (redirected from a)" in offline.ok("status")


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:O/R.git",
        "https://u:t@github.com/o/r/",
        "https://u:p@ss@github.com:8443/O/R.git/",
        "ssh://git@GitHub.com:22/o/r.git",
        "git://github.com/o/r",
        "github.com:/o/r",
        "https://github.com/o/r.git?private_token=hush",
    ],
)
def test_every_spelling_of_a_remote_is_one_remote(url):
    assert normalize_remote(url) == "github.com/o/r"


@pytest.mark.parametrize(
    ("usual", "others"),
    [
        (
            "dev.azure.com/a/p/_git/one",
            "ssh://git@ssh.dev.azure.com:v3/a/p/one git@ssh.dev.azure.com:v3/a/p/one "
            "ssh://git@ssh.dev.azure.com:22/v3/a/p/one https://a@dev.azure.com/a/p/_git/one "
            "a@vs-ssh.visualstudio.com:v3/a/p/one https://a.visualstudio.com/p/_git/one "
            "https://a.visualstudio.com/DefaultCollection/p/_git/one",
        ),
        ("dev.azure.com/b/q/_git/q", "https://dev.azure.com/b/_git/q ssh.dev.azure.com:v3/b/q/q"),
        ("github.com/o/r", "ssh://git@ssh.github.com:443/o/r.git ssh://git@github.com:o/r.git"),
        ("github.com/37signals/r", "ssh://git@github.com:37signals/r"),
        ("gitlab.com/g/s/r", "ssh://git@altssh.gitlab.com:443/g/s/r https://www.gitlab.com/g/s/r"),
        ("bitbucket.org/o/r", "ssh://git@altssh.bitbucket.org:443/o/r.git"),
    ],
)
def test_a_repository_on_a_big_host_has_one_id_at_all_its_addresses(usual, others):
    assert set(map(normalize_remote, others.split())) == {usual}


def test_an_id_that_0_1_derived_keeps_working_where_a_vault_has_it(shell):
    repository(origin="git@ssh.dev.azure.com:v3/a/p/one")
    assert identity(shell)[0] == "dev.azure.com-a-p-_git-one"
    former = shell.json("vault create ssh.dev.azure.com-v3-a-p-one")["name"]
    assert shell.json("status")["vault"] == shell.json("init")["projectId"] == former


def test_inside_a_vaults_folder_commands_mean_that_vault(shell, monkeypatch):
    made = shell.json("vault create around-here")
    monkeypatch.chdir(f"{made['path']}/people")
    shell.ok("note create Ada --type person")
    assert Path("ada.md").exists()


def test_binding_anew_keeps_the_other_settings(offline):
    bind(name=".spec-memo.json", projectId="a", bootstrap={"maxBytes": 9}, mine=1, token="hush")
    assert "token looks like a secret" in offline.run("init --force --project-id b").stderr
    kept = {"projectId": "b", "bootstrap": {"maxBytes": 9}, "mine": 1}
    assert json.loads(Path(".verger.json").read_text()) == kept


@pytest.mark.parametrize("url", ["/srv/r.git", "../r", "./a:b", "file:///srv/r", "C:\\r", "r", ""])
def test_a_path_is_no_remote(url):
    assert normalize_remote(url) is None


@pytest.mark.parametrize(
    ("names", "chosen"),
    [("fork upstream origin", "origin"), ("fork upstream", "upstream"), ("zeta alpha", "zeta")],
)
def test_origin_is_preferred_then_upstream_then_the_first(offline, names, chosen):
    repository(**{name: f"https://u:hush@host.example/{name}.git" for name in names.split()})
    assert identity(offline) == (f"host.example-{chosen}", "git")
    assert offline.json("status")["normalizedRemote"] == f"host.example/{chosen}"
    assert "hush" not in offline.ok("status --json")


def test_a_worktree_has_the_id_of_its_repository(offline, monkeypatch):
    repository(origin="git@github.com:O/R.git")
    git(".", "commit", "--allow-empty", "-m", "Start")
    git(".", "worktree", "add", "../tree")
    monkeypatch.chdir("../tree")
    assert identity(offline) == ("github.com-o-r", "git")


def test_a_very_long_remote_still_gives_a_usable_id(offline):
    repository(origin="https://host.example/" + "long/" * 60)
    assert len(offline.json("init")["projectId"]) == 128


@pytest.mark.parametrize("remotes", [{}, {"origin": "/srv/r.git"}])
def test_no_remote_or_a_local_one_gives_a_hash_of_the_path(offline, monkeypatch, remotes):
    repository(**remotes)
    expected = f"local-harbour-works-{path_hash(Path.cwd())}"
    enter(monkeypatch, "src")
    assert identity(offline) == (expected, "path")
    assert offline.json("status")["normalizedRemote"] is None


def test_only_known_keys_override(offline):
    known = ["bootstrap", "ports", "vaultGit", "telemetry", "ttl", "sync"]
    bind(projectId="a", url="http://elsewhere.example", **{key: {} for key in known})
    status = offline.json("status")
    assert status["overrideKeys"] == list(status["config"]) == known
    assert status["server"] == offline.settings.url


def test_objects_merge_one_level_deep_and_scalars_replace(offline):
    bind(projectId="a", bootstrap={"style": {"short": True}}, ttl=5)
    merged = {"bootstrap": {"maxBytes": 4096, "style": {"short": True}}, "ttl": 5}
    assert offline.json("status")["config"] == merged
    bind(projectId="a", bootstrap=False)
    assert offline.json("status")["config"] == {"bootstrap": False}


@pytest.mark.parametrize(
    "key",
    "token mySecret PASSWORD apiKey api_key auth privateKey private_key bearer credentials".split(),  # noqa: SIM905
)
def test_a_key_named_like_a_secret_is_stripped_at_any_depth(offline, key):
    bind(projectId="a", sync={key: "hush", "peers": [{key: "hush", "every": 5}]})
    assert offline.json("status")["config"]["sync"] == {"peers": [{"every": 5}]}
    assert "hush" not in offline.run("status --json").output
    assert f"sync.{key} looks like a secret" in offline.run("status").stderr


@pytest.mark.parametrize("secret", ["ghp_" + "hush" * 9, "https://me:hush@host.example/r"])
def test_a_value_that_scans_as_a_secret_is_stripped(offline, secret):
    bind(projectId="a", ttl=secret, vaultGit={"remoteUrl": secret, "also": [secret, 1], secret: 1})
    status = offline.json("status")
    assert (status["overrideKeys"], status["config"]["vaultGit"]) == (["vaultGit"], {"also": [1]})
    assert "hush" not in offline.run("status --json").output


@pytest.mark.parametrize("size", [-1, 10**9, "lots", True, 1.5])
def test_an_unusable_index_size_is_reported_and_the_binding_stands(offline, size):
    bind(projectId="a", bootstrap={"maxBytes": size})
    assert identity(offline) == ("a", "file")
    assert "maxBytes is ignored" in offline.run("status").stderr


@pytest.mark.parametrize("size", [8192, 8192.0, "8192"])
def test_the_index_size_is_read_however_it_is_typed(tmp_path, size):
    bind(tmp_path, projectId="a", bootstrap={"maxBytes": size})
    binding = read_binding(tmp_path / ".verger.json")
    assert (binding.max_bytes, binding.warnings) == (8192, [])


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(["projectId", "bootstrap", "sync", "x"]), json_values))
def test_any_json_gives_an_id_or_a_warning(tmp_path, content):
    bind(tmp_path, **content)
    binding = read_binding(tmp_path / ".verger.json")
    assert binding.project_id or binding.warnings


def test_status_names_its_source_and_overrides_and_writes_nothing(offline, tmp_path):
    assert "Local Path Fallback" in offline.ok("status")
    repository(origin="git@github.com:O/R.git")
    assert "Git Remote" in offline.ok("status")
    assert snapshot(tmp_path) == {}
    bind(name=".spec-memo.json", projectId="a", ttl=1, sync={"token": "hush"})
    before = snapshot(tmp_path)
    status = offline.ok("status")
    assert all(fact in status for fact in (".spec-memo.json", "ttl, sync", "No server answers"))
    assert snapshot(tmp_path) == before
    assert not offline.settings.home.exists()


def test_init_writes_at_the_git_root_and_prefers_the_remote(offline, monkeypatch):
    repository(origin="https://u:hush@github.com/O/R.git")
    file = Path.cwd() / ".verger.json"
    enter(monkeypatch, "src")
    assert offline.json("init") == {"ok": True, "path": str(file), "projectId": "github.com-o-r"}
    assert json.loads(file.read_text()) == {"projectId": "github.com-o-r"}


def test_init_outside_git_uses_the_folder_and_its_name(offline):
    made = offline.json("init")
    assert (made["path"], made["projectId"]) == (str(Path.cwd() / ".verger.json"), "harbour-works")


@pytest.mark.parametrize(("name", "stem"), [("港口", "local-folder"), ("all", "local-all")])
def test_init_hashes_the_path_when_the_name_is_no_id(offline, monkeypatch, name, stem):
    enter(monkeypatch, name)
    assert offline.json("init")["projectId"] == f"{stem}-{path_hash(Path.cwd())}"


@pytest.mark.parametrize("name", [".verger.json", ".spec-memo.json"])
def test_init_replaces_a_binding_only_when_forced(offline, name):
    bind(name=name, projectId="old")
    assert "--force" in offline.fails(4, "init --project-id new")
    assert identity(offline) == ("old", "file")
    offline.ok("init --project-id New --force")
    assert identity(offline) == ("new", "file")


def test_init_never_writes_through_a_link(offline, tmp_path):
    (tmp_path / "precious").write_text("mine")
    Path(".verger.json").symlink_to(tmp_path / "precious")
    offline.ok("init --force")
    assert (tmp_path / "precious").read_text() == "mine"


@pytest.mark.parametrize("id", ["../x", "all", "a b", "", "."])
def test_init_refuses_an_unsafe_id(offline, tmp_path, id):
    assert "cannot be a vault id" in offline.fails(2, "init --project-id", id)
    assert snapshot(tmp_path) == {}


def test_init_refuses_inside_a_vault(offline, monkeypatch):
    bind(name="vault.json")
    for folder in ("people", offline.settings.vaults / "any", offline.settings.home):
        enter(monkeypatch, folder)
        assert "inside a vault" in offline.fails(2, "init")
        assert not Path(".verger.json").exists()
