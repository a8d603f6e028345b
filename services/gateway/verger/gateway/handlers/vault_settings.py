"""The routes that change a vault's settings, import into it, and purge it."""

from verger.gateway.handlers import uploads
from verger.gateway.route import BINARY, Route, V
from verger.gateway.state import RequestContext
from verger.shared.errors import Code, VergerError
from verger.shared.messages.imports import GetImportProgress, Import
from verger.shared.messages.manage import CheckPurge, Purged, PurgeVault
from verger.shared.messages.runs import PurgeRuns
from verger.shared.messages.vault_settings import ChangePrivacy, FitSchema, GetPrivacy


async def purge_vault(context: RequestContext, request: PurgeVault) -> Purged:
    """The runs go first: once triage has forgotten a vault, the purge cannot be tried again."""
    try:
        vaults = await context.ask(CheckPurge(request.id, request.confirm))
    except VergerError as error:
        # A request that is repeated under its Idempotency-Key still gets its first reply.
        if error.code is not Code.NOT_FOUND:
            raise
    else:
        await context.ask(PurgeRuns(vaults.uids, vaults.ids, vaults.deleted))
    return await context.ask(request)


ROUTES = (
    Route("GET", f"{V}/privacy", GetPrivacy),
    Route("POST", f"{V}/privacy", ChangePrivacy),
    Route("POST", f"{V}/schema/fit", FitSchema),
    Route("GET", f"{V}/import", GetImportProgress),
    Route(
        "POST", f"{V}/import", Import, uploads.forward, query=("dryRun", "name"), own_body=BINARY
    ),
)
