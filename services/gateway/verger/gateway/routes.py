"""Every route. Validation, errors, access and the OpenAPI document all follow from this table."""

import asyncio
from functools import cache
from typing import Any

from verger.gateway import openapi
from verger.gateway.access.routes import ACCESS_ROUTES
from verger.gateway.events.sse import EVENT_STREAM, FollowEvents, follow_events
from verger.gateway.handlers import agents, attachments, git, health, vault_settings, web_files
from verger.gateway.handlers.inbox import list_inbox
from verger.gateway.notifications.routes import NOTIFY_ROUTES
from verger.gateway.route import BINARY, Handler, Route, V
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.messages import (
    browse,
    doctor,
    history,
    manage,
    reads,
    recall,
    runs,
    sync,
    vaults,
    views,
    writes,
)
from verger.shared.messages.agents import GetPrompt
from verger.shared.messages.base import Request
from verger.shared.messages.inbox import ListInbox


class DescribeApi(Request[dict[str, Any]]):
    """Get this document."""

    permission = Permission.PUBLIC


async def describe_api(context: RequestContext, request: DescribeApi) -> dict[str, Any]:
    return await asyncio.to_thread(_description)


@cache
def _description() -> dict[str, Any]:
    """Made once, since anyone may ask for it."""
    return openapi.describe(ROUTES)


def _git_route(method: str, path: str, request: type[Request[Any]], handler: Handler) -> Route:
    body = BINARY if method == "POST" else None
    return Route(method, path, request, handler, own_body=body, media="*/*", basic=True)


# The router tries a vault's routes in this order, so the busiest come first.
ROUTES = (
    Route("GET", f"{V}/note", reads.ReadNote),
    Route("PUT", f"{V}/note", writes.SaveNote, query=("path",)),
    Route("DELETE", f"{V}/note", writes.DeleteNote, query=("path",)),
    Route("GET", f"{V}/search", reads.Search),
    Route("GET", f"{V}/recall", recall.Recall),
    Route("GET", f"{V}/related", recall.GetRelated),
    Route("GET", f"{V}/resolve", reads.ResolveName),
    # Agents
    *agents.ROUTES,
    Route("GET", f"{V}/prompt", GetPrompt),
    # Views
    Route("GET", f"{V}/index", reads.GetIndex),
    Route("GET", f"{V}/schema", reads.GetSchema),
    Route("GET", f"{V}/inbox", ListInbox, list_inbox),
    Route("GET", f"{V}/notes", views.ListNotes),
    Route("GET", f"{V}/suggest", views.SuggestNotes),
    Route("GET", f"{V}/backlinks", views.ListBacklinks),
    Route("GET", f"{V}/graph", views.GetGraph),
    Route("GET", f"{V}/overview", views.GetOverview),
    Route("GET", f"{V}/render", views.RenderNote),
    Route("POST", f"{V}/render", browse.PreviewNote),
    Route("GET", f"{V}/folder", browse.ListFolder),
    Route("GET", f"{V}/tags", browse.ListTags),
    Route("GET", f"{V}/home", browse.GetHome),
    Route("GET", f"{V}/attachment-folder", browse.GetAttachmentFolder),
    *attachments.ROUTES,
    Route("GET", f"{V}/doctor", doctor.Examine),
    *vault_settings.ROUTES,
    # Decisions
    Route("POST", f"{V}/notes", writes.CreateNote, status=201),
    Route("POST", f"{V}/note/append", writes.AppendToNote),
    Route("POST", f"{V}/notes/merge", writes.MergeNotes),
    Route("POST", f"{V}/refile", writes.Refile),
    Route("POST", f"{V}/inbox/accept", writes.Accept),
    Route("POST", f"{V}/inbox/reject", writes.Reject),
    Route("POST", f"{V}/inbox/merge", writes.MergeProposal),
    Route("POST", f"{V}/commit", writes.Commit),
    # The ledger
    Route("GET", f"{V}/history", history.GetHistory),
    Route("GET", f"{V}/diff", history.GetDiff),
    Route("GET", f"{V}/activity", history.GetActivity),
    Route("POST", f"{V}/activity/seen", history.MarkSeen),
    Route("GET", f"{V}/provenance", history.GetProvenance),
    Route("POST", f"{V}/undo", history.Undo),
    Route("POST", f"{V}/ledger/prune", history.PruneLedger),
    # The vault as a git remote
    _git_route("GET", f"{V}/git/info/refs", git.DiscoverRefs, git.discover_refs),
    _git_route("POST", f"{V}/git/git-upload-pack", git.Fetch, git.fetch),
    _git_route("POST", f"{V}/git/git-receive-pack", git.Push, git.push),
    # Capture
    Route("POST", f"{V}/capture", runs.Capture),
    Route("GET", "/api/runs", runs.ListRuns),
    Route("GET", "/api/runs/{run}", runs.GetRun),
    Route("GET", "/api/runs/{run}/file", runs.ReadRunFile),
    Route("POST", "/api/runs/{run}/retry", runs.RetryRun),
    Route("POST", "/api/runs/clean", runs.CleanRuns),
    Route("GET", "/api/agents", runs.ListAgents),
    Route("GET", "/api/model", runs.GetModel),
    # Vaults
    Route("GET", "/api/vaults", vaults.ListVaults),
    Route("POST", "/api/vaults", vaults.CreateVault, status=201),
    Route("POST", "/api/vaults/create", manage.CreateManagedVault, status=201),
    Route("POST", "/api/vaults/update", manage.UpdateVault),
    Route("PATCH", "/api/vaults/{id}", manage.UpdateVault),
    Route("POST", "/api/vaults/alias", manage.AddRedirect),
    Route("DELETE", "/api/vaults/alias", manage.RemoveRedirect),
    Route("POST", "/api/vaults/merge", manage.MergeVaults),
    Route("POST", "/api/vaults/rename", manage.RenameVault),
    Route("POST", "/api/vaults/delete", manage.DeleteVault),
    Route("POST", "/api/vaults/restore", manage.RestoreVault),
    Route("POST", "/api/vaults/sync", sync.SyncVault),
    Route("GET", "/api/trash", manage.ListTrash),
    Route("POST", "/api/trash/purge", manage.PurgeVault, vault_settings.purge_vault),
    Route("GET", "/api/places", vaults.GetPlaces),
    Route("POST", "/api/doctor", doctor.ExamineFolder),
    *ACCESS_ROUTES,
    *NOTIFY_ROUTES,
    # The server itself
    Route("GET", "/api/events", FollowEvents, follow_events, media=EVENT_STREAM),
    Route("GET", "/api/openapi.json", DescribeApi, describe_api),
    Route("GET", "/healthz", health.CheckAlive, health.check_alive),
    Route("GET", "/readyz", health.CheckReady, health.check_ready),
    Route("GET", "/metrics", health.GetMetrics, health.get_metrics, media="text/plain"),
    Route("GET", "/", web_files.GetPage, web_files.page, media="text/html"),
    Route("GET", "/app/{file:.+}", web_files.GetWebFile, web_files.web_file, media="*/*"),
)
