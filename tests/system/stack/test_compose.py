"""Who each container is and what it can reach, on a vault folder that uid 1234 owns."""

import os
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import nats
import pytest

from tests.support.client import git
from tests.support.nats import settle
from tests.support.pdfs import pdf
from tests.support.stack import COMPOSE, SERVICES, Stack, composed, connected
from tests.support.waiting import eventually
from tests.triage.sync.clones import set_channel, sync
from verger.shared.bus.typed import subject_of
from verger.shared.messages.writes import DeleteNote

pytestmark = COMPOSE

OWNER = 1234
ZONE = "Asia/Tokyo"
NOTE = "---\ntype: person\n---\n# Ann\n"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with closing(Stack(tmp_path_factory.mktemp("stack"), owner=OWNER, TZ=ZONE)) as stack:
        yield stack


@pytest.fixture
async def server(stack):
    async with connected(stack) as server:
        yield server


def identity(path):
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_mode & 0o777


async def test_services_run_as_the_vault_folders_owner_and_only_init_as_root(server, stack):
    for service in SERVICES:
        processes = stack.container(service).top(ps_args="-o pid,uid,ruid,suid,args")["Processes"]
        running = [row[1:4] for row in processes if "verger run" in row[4]]
        assert running == [[str(OWNER)] * 3] * 2
    for service in (*SERVICES, "nats"):
        assert stack.exec(service, "id", "-u") != "0"
    assert stack.container("init").attrs["State"]["Status"] == "exited"


async def test_each_container_mounts_only_what_its_job_needs(server, stack):
    def mounts(service):
        found = stack.container(service).attrs["Mounts"]
        return {mount["Destination"]: "rw" if mount["RW"] else "ro" for mount in found}

    further = {
        "gateway": {},
        "indexer": {"/vaults": "ro", "/state/registry": "ro"},
        "triage": {"/vaults": "rw", "/state/registry": "rw"},
        "capture": {"/state/agents": "ro"},
    }
    common = {"/run/verger": "ro", "/run/localtime": "ro"}
    for service in SERVICES:
        assert mounts(service) == common | {f"/state/{service}": "rw"} | further[service]
    assert mounts("nats") == {"/nats": "rw"}
    assert stack.container("indexer").exec_run("as-owner touch /vaults/x").exit_code != 0


async def test_every_container_restarts_and_passes_its_health_check(server, stack):
    for service in (*SERVICES, "nats"):
        attributes = stack.container(service).attrs
        assert attributes["HostConfig"]["RestartPolicy"]["Name"] == "unless-stopped"
        stack.exec(service, *attributes["Config"]["Healthcheck"]["Test"][1:])


async def test_a_frozen_service_fails_its_callers_and_heals_when_it_thaws(server, stack):
    vault = await server.create_vault("frozen", {"people/ann.md": NOTE})
    triage = stack.container("triage")
    triage.exec_run(["as-owner", "bash", "-c", "kill -STOP $(</proc/1/task/1/children)"])
    try:
        (await vault.get("/history", path="people/ann.md")).refused(503, "unavailable")
        await eventually(lambda: triage.exec_run("healthy triage").exit_code)
        (await vault.post("/notes", name="Bo", type="person")).refused(503, "unavailable")
        assert await vault.search("ann") == ["people/ann.md"]
    finally:
        triage.exec_run(["as-owner", "bash", "-c", "kill -CONT $(</proc/1/task/1/children)"])
    await eventually(server.is_ready)
    assert await vault.file("Bo") == "people/bo.md"


async def test_triage_syncs_from_its_container_by_path_and_over_http(server, stack):
    home, twin = (
        await server.create_vault("home", {"a.md": NOTE}),
        await server.create_vault("twin"),
    )
    stack.exec("triage", "as-owner", "git", "init", "--bare", "-b", "main", "/vaults/backup.git")
    await set_channel(
        twin,
        vaultGit={"enabled": True, "remoteUrl": "/vaults/backup.git"},
        hybrid={"url": "http://gateway:7777/api/vaults/home/git", "token": server.token},
    )
    assert (await sync(twin))["pulled"] != []
    filed = await twin.file("Bo")
    assert (await sync(twin))["pushed"] == [filed]
    assert await home.search("bo") == [filed]
    assert twin.snapshot() == home.snapshot()
    assert git(stack.vaults / "backup.git", "rev-parse", "main") == home.git("rev-parse", "HEAD")


def test_the_api_is_open_to_the_lan_and_nats_is_not(stack, tmp_path):
    (tmp_path / "empty.env").touch()
    defaults = type(stack.compose)(stack.compose.context, env_file=str(tmp_path / "empty.env"))
    services = defaults.get_config()["services"]
    published = {
        name: [(port["host_ip"], port["published"]) for port in service["ports"]]
        for name, service in services.items()
        if "ports" in service
    }
    assert published == {"gateway": [("0.0.0.0", "7777")], "nats": [("127.0.0.1", "4222")]}


async def test_the_logs_say_how_to_get_the_token_and_hold_no_secret(server, stack):
    logs = stack.run("logs").stdout.decode()
    assert "docker compose exec gateway verger token show" in logs
    passwords = {stack.nats_url(user).split(":")[2][:48] for user in (*SERVICES, "subscriber")}
    assert len(passwords) == 5
    assert not [secret for secret in (server.token, *passwords) if secret in logs]


async def test_an_append_keeps_owner_and_mode_and_a_read_only_vault_says_so(server):
    vault = await server.create_vault("owned", {"people/ann.md": NOTE})
    note = vault.root / "people/ann.md"
    note.chmod(0o640)
    assert (await vault.tool("append_log", note="ann", entry="Called."))["path"] == "people/ann.md"
    assert identity(note) == (OWNER, OWNER, 0o640)
    assert {path.lstat().st_uid for path in vault.root.rglob("*")} == {OWNER}

    before = vault.snapshot()
    note.chmod(0o440)
    note.parent.chmod(0o550)
    refused = await vault.tool("append_log", note="ann", entry="Called again.")
    assert "permissions" in refused.refused(503, "storage_failed")
    assert vault.snapshot() == before


async def test_each_service_keeps_the_owners_time_zone(server, stack):
    offset = f"{datetime.now(ZoneInfo(ZONE)):%z}"
    assert {stack.exec(service, "date", "+%z") for service in SERVICES} == {offset}


async def test_ssh_works_for_any_owner_and_keeps_its_keys_in_triages_state(server, stack):
    settings = stack.exec("triage", "as-owner", "ssh", "-TG", "localhost")
    assert "userknownhostsfile /state/triage/.ssh/known_hosts" in settings


async def test_an_agent_defined_on_the_host_is_offered_at_once(server, stack):
    assert stack.agents.stat().st_uid == OWNER
    (stack.agents / "clerk.md").write_text(
        "---\nname: clerk\ndescription: Files.\n---\nBe brief.\n"
    )
    assert "clerk" in [agent["name"] for agent in (await server.get("/api/agents")).json]


async def test_capture_reaches_a_vault_and_keeps_the_text_though_no_model_is_set(server):
    vault = await server.create_vault("captured")
    captured = await vault.post("/capture", text="Met Ann.")
    [proposal] = captured["written"]
    assert "Met Ann." in vault.read(proposal)
    assert (await server.get(f"/api/runs/{captured['run']}"))["text"] == "Met Ann."


async def test_captures_nats_user_cannot_send_an_owners_request(server, stack):
    vault = await server.create_vault("guarded", {"people/ann.md": NOTE})
    subject = subject_of(DeleteNote("guarded", "people/ann.md"))
    payload = b'{"deadline": 1e10}\n{"vault": "guarded", "path": "people/ann.md"}'

    async def send_as(user):
        errors = []

        async def collect(error):
            errors.append(str(error))

        async with await nats.connect(stack.nats_url(user), error_cb=collect) as client:
            await client.publish(subject, payload, reply=f"verger.reply.{user}.test")
            await settle(client)
        return errors

    assert "permissions violation" in (await send_as("capture"))[0]
    assert await vault.search("ann") == ["people/ann.md"]
    assert await send_as("gateway") == []
    await eventually(lambda: not (vault.root / "people/ann.md").exists())


async def test_an_uploaded_pdf_answers_from_its_page_comes_back_in_part_and_is_undone(server):
    vault, path = await server.create_vault("papers"), "contracts/lease.pdf"
    data = pdf(*["This clause concerns the quay."] * 39, "The mooring fee is 412 crowns.")
    stored = await vault.send("PUT", "/attachment", data=data, params={"path": path})
    assert (vault.root / stored["path"]).stat().st_uid == OWNER

    await eventually(lambda: vault.search("mooring"))
    best = (await vault.get("/recall", q="What is the mooring fee?"))["passages"][0]
    assert (best["path"], best["heading"], "412" in best["text"]) == (path, "Page 40", True)
    part = await vault.get("/attachment", {"Range": "bytes=100-199"}, path=path)
    assert (part.status, part.body) == (206, data[100:200])

    assert (await vault.post("/undo", id=stored["id"])).status == 200
    (await vault.get("/attachment", path=path)).refused(404, "not_found")
    assert await vault.search("mooring") == []


async def test_a_backup_brings_the_state_back_onto_new_volumes(server, stack):
    vault = await server.create_vault("kept")
    path, token = await vault.file("Ann"), server.token
    reader = await vault.as_role("reader")
    history = (await reader.get("/history", path=path))["versions"]
    vault.write("scan.png", b"old")
    replaced = await vault.send(
        "PUT", "/attachment", data=b"new", params={"path": "scan.png"}, headers={"If-Match": "*"}
    )
    command = ("run", "--rm", "-T", "init", "verger")

    backup = stack.run(*command, "backup", "-").stdout
    assert b"running" in stack.run(*command, "restore", "-", input=backup, check=False).stderr
    stack.run("down", "--volumes")
    stack.run(*command, "restore", "-", input=backup)
    await server.start()

    assert server.token == token
    assert (await reader.get("/history", path=path))["versions"] == history
    assert await reader.search("ann") == [path]
    assert (await vault.post("/undo", id=replaced["id"])).status == 200
    assert vault.read("scan.png") == "old"


def test_a_folder_that_docker_made_goes_to_uid_1000_and_roots_notes_are_never_taken(tmp_path):
    with closing(Stack(tmp_path)) as stack:
        assert b"runs as 1000:1000" in stack.run("run", "--rm", "-T", "init").stdout
        assert stack.vaults.stat().st_uid == 1000

        (stack.vaults / "note.md").touch()
        os.chown(stack.vaults, 0, 0)
        refused = stack.run("run", "--rm", "-T", "init", check=False)
        assert refused.returncode == 1
        assert b"chown" in refused.stderr
        assert {path.stat().st_uid for path in (stack.vaults, stack.vaults / "note.md")} == {0}


async def test_the_sign_in_link_has_the_hosts_port(server, stack):
    assert f"{server.url}/#code=" in stack.exec("gateway", "verger", "open")


async def test_every_service_follows_a_move_to_another_owners_folder(tmp_path):
    async with composed(tmp_path) as server:
        stack, theirs = server.stack, tmp_path / "documents"
        theirs.mkdir()
        os.chown(theirs, OWNER, OWNER)
        with (tmp_path / ".env").open("a") as settings:
            settings.write(f"VERGER_VAULTS={theirs}\n")
        stack.run("up", "--detach")
        await eventually(server.is_ready)
        await server.create_vault("notes")
        assert (await server.post("/api/tokens", name="phone", role="reader")).status == 201
        kept = await server.post("/api/vaults/notes/capture", text="Ann called.")
        assert kept["written"]

        command = ("run", "--rm", "-T", "init", "verger")
        backup = stack.run(*command, "backup", "-").stdout
        stack.run("kill")
        stack.run(*command, "restore", "-", input=backup)
        os.chown(stack.agents, OWNER + 1, OWNER + 1)
        refused = stack.run(*command, "restore", "-", input=backup, check=False)
        assert f"Give it to uid {OWNER}" in refused.stderr.decode()
