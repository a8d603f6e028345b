"""Short ways to set vaults up and to manage them."""

from verger.shared.notes import frontmatter


def note(type=None, body="", **fields):
    lines = (f"{key}: {value}\n" for key, value in {"type": type, **fields}.items() if value)
    return f"---\n{''.join(lines)}---\n{body}\n"


def fields(vault, path):
    return frontmatter.read(vault.read(path)).values


def notes(vault):
    return {path for path in vault.snapshot() if not path.startswith(("vault.", "vault-"))}


async def pair(server, ours, theirs, **options):
    """The target `t`, and the source `s`."""
    return (
        await server.create_vault("t", ours, **options),
        await server.create_vault("s", theirs, **options),
    )


async def merge(server, *sources, target="t", **options):
    body = {"sources": sources or ["s"], "target": target, "copyRecords": True} | options
    return await server.post("/api/vaults/merge", **body)


def metrics(reply):
    return reply["copied"], reply["deduplicated"], reply["skipped"]


async def alias(server, source, target):
    return await server.post("/api/vaults/alias", **{"from": source, "to": target})


async def unalias(server, source):
    return await server.send("DELETE", "/api/vaults/alias", {"from": source})


async def rename(server, old, new):
    return await server.post("/api/vaults/rename", **{"from": old, "to": new})


async def delete(server, id, **options):
    return await server.post("/api/vaults/delete", id=id, confirm=True, **options)


async def listed(server):
    return {info["id"]: info for info in (await server.get("/api/vaults")).json}


async def links(vault, path):
    found = (await vault.get("/note", path=path))["note"]
    return set(found["links"]), found["unresolved"]
