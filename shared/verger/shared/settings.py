"""The settings, all from `VERGER_*` environment variables."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from verger.shared.errors import Code, VergerError

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
LOOPBACK = ("127.0.0.1", "::1", "localhost")


class Settings(msgspec.Struct, frozen=True, rename=lambda name: f"VERGER_{name.upper()}"):
    home: Path
    vaults: Path
    roots: tuple[Path, ...]
    token: str | None = None
    url: str = "http://127.0.0.1:7777"
    public_url: Annotated[str, msgspec.Meta(pattern=r"^https?://[^\s/?#]+/?$")] | None = None
    host: str = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 7777
    nats_url: str | None = None
    nats_password_file: Path | None = None
    model: str | None = None
    model_url: str | None = None
    model_key: str | None = None
    model_api: Literal["openai", "anthropic"] = "openai"
    model_mode: Literal["auto", "tools", "single"] = "auto"
    model_timeout: Annotated[float, msgspec.Meta(gt=0)] = 180
    notify: str | None = None
    embedding_model: str = DEFAULT_EMBEDDING_MODEL
    embedding_url: str | None = None
    embedding_key: str | None = None
    rescan_seconds: Annotated[float, msgspec.Meta(gt=0)] = 30
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @classmethod
    def from_env(cls, env: Mapping[str, str] = os.environ) -> "Settings":
        given: dict[str, Any] = {name: value for name, value in env.items() if value}
        given.setdefault("VERGER_HOME", platformdirs.user_data_dir("verger"))
        vaults = given.setdefault("VERGER_VAULTS", "~/vaults")
        roots = given.get("VERGER_ROOTS", f"~{os.pathsep}{vaults}")
        given["VERGER_ROOTS"] = [root for root in roots.split(os.pathsep) if root]
        try:
            return msgspec.convert(given, cls, strict=False, dec_hook=_path)
        except msgspec.ValidationError as error:
            raise VergerError(Code.INVALID, f"A setting is wrong: {error}") from error

    def shown_url(self, own: str) -> str:
        """The server's address for a link that a person will use, perhaps on another machine."""
        return (self.public_url or own).rstrip("/")

    def state(self, service: str) -> Path:
        """The folder that one service alone may reach."""
        return self.home / service

    @property
    def notify_urls(self) -> list[str]:
        return (self.notify or "").split()

    @property
    def registry_file(self) -> Path:
        return self.home / "registry" / "registry.json"

    @property
    def owner_token_file(self) -> Path:
        return self.state("gateway") / "owner-token"

    @property
    def agents(self) -> Path:
        return self.home / "agents"


def _path(_type: type, text: str) -> Path:
    return Path(text).expanduser().resolve()
