"""Binding a repository to a vault, and telling which vault that is."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from verger.cli.arguments import default_vault, reachable_vaults
from verger.cli.binding.file import NAMES, BindingFile, find_binding, is_vault_root, read_binding
from verger.cli.binding.identity import Identity, derive_identity
from verger.cli.client import Client
from verger.cli.output import Command, one_line, show, warn
from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.registry import Registry
from verger.shared.settings import Settings

_SOURCES = {"git": "Git Remote", "path": "Local Path Fallback"}


@click.command(cls=Command)
@click.option("--project-id", "--vault", "-v", help="By default, from the remote or the folder.")
@click.option("--force", is_flag=True, help="Bind anew, keeping the file's other settings.")
def init(project_id: str | None, force: bool) -> None:
    """Bind this repository to a vault."""
    identity, settings = _identity(), Settings.from_env()
    id = identity.suggestion if project_id is None else vault_id(project_id)
    here = Path.cwd()
    if any(is_vault_root(folder, settings) for folder in (here, *here.parents)):
        raise VergerError(
            Code.INVALID, f"{here} is inside a vault. Run this in the repository that uses it."
        )
    files = [identity.root / name for name in NAMES]
    taken = [file for file in files if file.exists() or file.is_symlink()]
    if taken and not force:
        raise VergerError(Code.CONFLICT, f"{taken[0]} exists. Pass --force to bind anew.")
    # A link may have come with the repository, so it is neither read nor written through.
    old = read_binding(taken[0]) if taken and not taken[0].is_symlink() else BindingFile()
    files[0].unlink(missing_ok=True)
    files[0].write_text(json.dumps(old.content | {"projectId": id}, indent=2) + "\n")
    show(
        {"ok": True, "path": str(files[0]), "projectId": id},
        f"Bound to the vault {id} in {files[0]}\nIf it is new: verger vault create {id}",
    )
    for warning in old.warnings:
        warn(f"In the binding that was replaced: {warning}")


@click.command(cls=Command)
def status() -> None:
    """Tell which vault and server commands use here."""
    binding, identity = find_binding(), _identity()
    client = Client.from_env()
    id = binding.project_id or identity.id
    bound = binding.path if binding.project_id else None
    report: dict[str, Any] = {
        "projectId": id,
        "boundId": id,
        "identitySource": "file" if bound else identity.source,
        "configFilePath": bound and str(bound),
        "normalizedRemote": identity.remote,
        "projectRoot": str(identity.root),
        "overrideKeys": list(binding.overrides),
        "config": binding.config,
        "warnings": binding.warnings,
        "server": client.url,
    } | _ask_server(client, id, bound is not None)
    redirected = f" (redirected from {id})" if report["projectId"] != id else ""
    facts = {
        "Project": report["projectId"] + redirected,
        "Source": f"{bound.name} in {bound.parent}" if bound else _SOURCES[identity.source],
        "Overrides": ", ".join(binding.overrides) or "none",
        "Server": client.url,
        "Vault": report["vault"] or report["problem"],
    }
    show(report, "\n".join(one_line(f"{name:<10} {fact}") for name, fact in facts.items()))
    for warning in binding.warnings:
        warn(warning)


def _identity() -> Identity:
    """The derived identity, with release 0.1's id if the server has a vault under that."""
    identity = derive_identity()
    if identity.former_id:
        with suppress(VergerError):
            return identity.among(reachable_vaults())
    return identity


def _ask_server(client: Client, id: str, bound: bool) -> dict[str, str | None]:
    """The canonical id, and the vault that commands would use or why there is none."""
    try:
        reachable = reachable_vaults()
    except VergerError as error:
        if client.is_local:
            with suppress(OSError, VergerError):
                id = Registry.load(Settings.from_env().registry_file).canonical(id)
        if bound and error.code is Code.FORBIDDEN:
            return {"projectId": id, "vault": id, "problem": None}
        return {"projectId": id, "vault": None, "problem": error.message}
    vault, problem = reachable.get(id), None
    if vault is None and bound:
        problem = f"The server has no vault {id}. Run `verger vault create {id}`."
    elif vault is None:
        try:
            vault = default_vault(reachable)
        except VergerError as error:
            problem = error.message
    return {"projectId": reachable.get(id, id), "vault": vault, "problem": problem}
