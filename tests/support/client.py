"""A client of the REST API, and a view of a vault's folder."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    def __getitem__(self, key):
        """A field of a successful reply."""
        assert self.status < 300, self.body
        return self.json[key]

    def refused(self, status, code=None):
        """The error's sentence, having checked its status and code."""
        assert self.status == status, self.body
        assert code in (None, self.json["code"]), self.body
        return self.json["error"]


class Client:
    def __init__(self, http, url, token):
        self.http, self.url, self.token = http, url, token

    async def send(self, method, path, body=None, *, headers=None, data=None, params=None):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        async with self.http.request(
            method, self.url + path, json=body, data=data, params=params, headers=headers
        ) as response:
            return Reply(response.status, response.headers, await response.read())

    async def get(self, route, /, headers=None, **params):
        return await self.send("GET", route, params=params, headers=headers)

    async def post(self, route, /, headers=None, **body):
        return await self.send("POST", route, body, headers=headers)


class Vault(Client):
    """Routes are relative to `/api/vaults/<id>`."""

    def __init__(self, server, id, root, token=None):
        super().__init__(server.http, f"{server.url}/api/vaults/{id}", token or server.token)
        self.server, self.id, self.root = server, id, Path(root)

    async def as_role(self, role, name=None):
        """The same vault, seen through a new token."""
        made = await self.server.post("/api/tokens", name=name or role, role=role, vault=self.id)
        return Vault(self.server, self.id, self.root, made["token"])

    async def tool(self, command, **arguments):
        return await self.post("/tool", command=command, **arguments)

    async def file(self, name, type="person", content="", **more):
        return (await self.post("/notes", name=name, type=type, content=content, **more))["path"]

    async def propose(self, name, type="person", content="Seen once."):
        return (await self.tool("propose", name=name, type=type, content=content))["path"]

    async def save(self, path, content, headers=None):
        body, params = {"content": content}, {"path": path}
        return await self.send("PUT", "/note", body, params=params, headers=headers)

    async def search(self, query):
        return [hit["path"] for hit in (await self.get("/search", q=query))["hits"]]

    def write(self, path, content):
        """Save a file as an outside editor would."""
        write_files(self.root, {path: content})

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def snapshot(self):
        return snapshot(self.root)

    def git(self, *arguments):
        return git(self.root, *arguments)


def write_files(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)


def snapshot(root):
    """The bytes of every file outside .git."""
    files = (file for file in root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def git(folder, *arguments):
    options = ["user.name=Test", "user.email=test@example.com", "safe.directory=*"]
    command = ["git", *(word for option in options for word in ("-c", option)), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
