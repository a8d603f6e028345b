"""Who may do what: each request needs one permission, and a role is a set of permissions."""

from enum import StrEnum

from msgspec import Struct

from verger.shared.errors import Code, VergerError


class Permission(StrEnum):
    PUBLIC = "public"
    """Needs no token."""
    DESCRIBE = "describe"
    """Learn a vault's id and its instructions for agents."""
    RECALL = "recall"
    """Search and read what agents may see."""
    PROPOSE = "propose"
    """Propose and append, under the agent rules."""
    READ = "read"
    """Read everything in a vault, with its history and its events."""
    WRITE = "write"
    """Save, decide, capture, undo and push."""
    MANAGE = "manage"
    """Change vaults, their settings and tokens."""


class Role(StrEnum):
    OWNER = "owner"
    EDITOR = "editor"
    READER = "reader"
    AGENT = "agent"


_EVERYONE = frozenset({Permission.PUBLIC, Permission.DESCRIBE})
PERMISSIONS = {
    Role.OWNER: frozenset(Permission),
    Role.EDITOR: frozenset(Permission) - {Permission.MANAGE},
    Role.READER: _EVERYONE | {Permission.READ},
    Role.AGENT: _EVERYONE | {Permission.RECALL, Permission.PROPOSE},
}

_ACTIONS = {
    Permission.RECALL: "use the agents' tool",
    Permission.PROPOSE: "propose or append",
    Permission.READ: "read notes or events, except through the agents' tool",
    Permission.WRITE: "change notes, or let a client in",
    Permission.MANAGE: "manage vaults, their settings or tokens",
}


class Principal(Struct, frozen=True, rename="camel", omit_defaults=True):
    """Who a request acts for: a token, one of capture's agents, or the server itself."""

    id: str
    """Never reused, unlike the name."""
    name: str
    """What signs its writes."""
    role: Role
    vaults: tuple[str, ...] | None = None
    """The uids of the vaults that it may reach, or None for all."""
    read_only: bool = False
    """Takes proposing away from an agent."""

    @property
    def permissions(self) -> frozenset[Permission]:
        granted = PERMISSIONS[self.role]
        return granted - {Permission.PROPOSE} if self.read_only else granted

    def may(self, permission: Permission) -> bool:
        return permission in self.permissions

    def reaches(self, vault_uid: str | None) -> bool:
        """Whether it may use this vault. None stands for a vault that does not exist."""
        return self.vaults is None or vault_uid in self.vaults


SERVER = Principal("verger", "verger", Role.OWNER)
"""Verger itself, in the work that no caller asked for."""


def authorize(principal: Principal | None, permission: Permission) -> None:
    """Refuse a caller who lacks the permission. None is a caller with no valid token."""
    if permission is Permission.PUBLIC or (principal and principal.may(permission)):
        return
    if principal is None:
        raise VergerError(
            Code.UNAUTHORIZED,
            "The token is missing, wrong, expired or revoked. Send `Authorization: Bearer TOKEN`; "
            "`verger token show` on the server prints the owner's.",
        )
    kind = f"read-only {principal.role}" if principal.read_only else principal.role
    raise VergerError(
        Code.FORBIDDEN,
        f"The {kind} token {principal.name!r} may not {_ACTIONS[permission]}. "
        f"That takes a token with the `{permission}` permission, which the owner can make.",
    )


def roles_with(permission: Permission) -> list[Role]:
    return [role for role, granted in PERMISSIONS.items() if permission in granted]
