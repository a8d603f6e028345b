"""The README's commands, run as written in a fresh copy of the project, with no wait between."""

import re
import shutil
import subprocess
import uuid

import pytest

from tests.support.client import git
from tests.support.stack import CHECKOUT, COMPOSE, images
from tests.support.waiting import free_port

pytestmark = COMPOSE

VERGER = 'verger() { docker compose exec gateway verger "$@"; }\n'


def readme_block(word):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", (CHECKOUT / "README.md").read_text())
    return next(block for block in blocks if word in block)


@pytest.fixture
def project(tmp_path):
    """Only its name, image and ports are set, so that it disturbs no other stack."""
    images()
    name = f"verger-test-{uuid.uuid4().hex[:8]}"
    for path in git(CHECKOUT, "ls-files").splitlines():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / path, tmp_path / path)
    (tmp_path / ".env").write_text(
        f"COMPOSE_PROJECT_NAME={name}\nVERGER_IMAGE={name}\nVERGER_BIND=127.0.0.1\n"
        f"VERGER_PORT={free_port()}\nVERGER_NATS_PORT={free_port()}\n"
    )
    yield tmp_path
    subprocess.run(["docker", "compose", "logs", "--tail", "40"], cwd=tmp_path, check=False)
    subprocess.run(["docker", "compose", "down", "--volumes", "-t0"], cwd=tmp_path, check=True)
    subprocess.run(["docker", "image", "rm", "--no-prune", name], check=False)


def test_a_plain_up_builds_and_the_first_steps_work_at_the_first_try(project):
    script = VERGER + readme_block("compose up") + readme_block("note create")
    done = subprocess.run(
        ["bash", "-ec", script], cwd=project, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    assert "Try again" not in done.stderr
    assert "/#code=" in done.stdout
    assert "orgs/tidal-works.md" in done.stdout
    assert "winter timetable" in (project / "vaults/notes/orgs/tidal-works.md").read_text()
