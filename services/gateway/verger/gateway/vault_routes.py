"""The routes that change a vault's settings, and that import into it."""

from verger.gateway import uploads
from verger.gateway.route import BINARY, Route, V
from verger.shared.messages.imports import GetImportProgress, Import
from verger.shared.messages.vault_settings import ChangePrivacy, FitSchema, GetPrivacy

ROUTES = (
    Route("GET", f"{V}/privacy", GetPrivacy),
    Route("POST", f"{V}/privacy", ChangePrivacy),
    Route("POST", f"{V}/schema/fit", FitSchema),
    Route("GET", f"{V}/import", GetImportProgress),
    Route(
        "POST", f"{V}/import", Import, uploads.forward, query=("dryRun", "name"), own_body=BINARY
    ),
)
