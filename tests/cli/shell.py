"""Running commands as a shell would, without the cost of starting a process for each."""

import json
import shlex
from contextlib import contextmanager
from unittest.mock import patch

from click.testing import CliRunner

from tests.support.server import verger
from tests.support.waiting import wait_until
from verger.cli.client import Client
from verger.cli.main import main
from verger.shared.errors import VergerError
from verger.shared.settings import Settings


class Shell:
    def __init__(self, env):
        self.env = env

    @property
    def settings(self):
        return Settings.from_env(self.env)

    def with_env(self, **changes):
        return Shell(self.env | changes)

    def run(self, line, *words, input=None):
        arguments = [*shlex.split(line), *map(str, words)]
        return CliRunner(env=self.env, catch_exceptions=False).invoke(main, arguments, input)

    def ok(self, line, *words, input=None):
        result = self.run(line, *words, input=input)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, line, *words, input=None):
        return json.loads(self.ok(line, *words, "--json", input=input))

    def fails(self, exit_code, line, *words, input=None):
        """The message, having checked the exit code and that no result was printed."""
        result = self.run(line, *words, input=input)
        assert (result.exit_code, result.stdout) == (exit_code, ""), result.output
        return result.stderr

    def call(self, route, **fields):
        with patch.dict("os.environ", self.env):
            return Client.from_env().call(route, object, fields)

    def propose(self, name, content="Seen once."):
        fields = {"command": "propose", "name": name, "type": "person", "content": content}
        return self.call("POST /api/vaults/{vault}/tool", vault=self.vault, **fields)["path"]


@contextmanager
def serving(env, *flags):
    """`verger serve`, once it is ready."""

    def is_ready():
        assert process.poll() is None, "the server stopped"
        try:
            return Shell(env).call("GET /readyz") is not None
        except VergerError:
            return False

    with verger(env, "serve", *flags) as process:
        try:
            wait_until(is_ready)
            yield env
        finally:
            process.terminate()
