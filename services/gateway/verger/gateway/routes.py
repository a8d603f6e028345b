"""Every route. Validation, errors, access and the OpenAPI document all follow from this table."""

import asyncio
from functools import cache
from typing import Any

from verger.gateway import agents, files, git, health, openapi
from verger.gateway.access import handlers as access
from verger.gateway.events.sse import EVENT_STREAM, FollowEvents, follow_events
from verger.gateway.route import AGENTS, OWNERS, PUBLIC, READERS, Route
from verger.gateway.state import RequestContext
from verger.shared.messages import doctor, history, manage, reads, runs, sync, vaults, views, writes
from verger.shared.messages.agents import GetPrompt
from verger.shared.messages.base import Request
from verger.shared.tool import INPUT_SCHEMA


class DescribeApi(Request[dict[str, Any]]):
    """Get this document."""


async def describe_api(context: RequestContext, request: DescribeApi) -> dict[str, Any]:
    return await asyncio.to_thread(_description)


@cache
def _description() -> dict[str, Any]:
    """Made once, since anyone may ask for it."""
    return openapi.describe(ROUTES)


V = "/api/vaults/{vault}"

# The router tries a vault's routes in this order, so the busiest come first.
ROUTES = (
    Route("GET", f"{V}/note", reads.ReadNote, READERS),
    Route("PUT", f"{V}/note", writes.SaveNote, OWNERS, query=("path",)),
    Route("DELETE", f"{V}/note", writes.DeleteNote, OWNERS, query=("path",)),
    Route("GET", f"{V}/search", reads.Search, READERS),
    # Agents
    Route(
        "POST",
        f"{V}/mcp",
        agents.SpeakMcp,
        AGENTS,
        agents.speak_mcp,
        own_body=agents.MCP_MESSAGE,
        responses=agents.MCP_RESPONSES,
    ),
    Route("POST", f"{V}/tool", agents.UseTool, AGENTS, agents.use_tool, own_body=INPUT_SCHEMA),
    Route("GET", f"{V}/prompt", GetPrompt, AGENTS | READERS),
    # Views
    Route("GET", f"{V}/index", reads.GetIndex, READERS),
    Route("GET", f"{V}/schema", reads.GetSchema, READERS),
    Route("GET", f"{V}/inbox", reads.ListInbox, READERS),
    Route("GET", f"{V}/notes", views.ListNotes, READERS),
    Route("GET", f"{V}/suggest", views.SuggestNotes, READERS),
    Route("GET", f"{V}/graph", views.GetGraph, READERS),
    Route("GET", f"{V}/overview", views.GetOverview, READERS),
    Route("GET", f"{V}/render", views.RenderNote, READERS),
    Route("GET", f"{V}/attachment", views.ReadAttachment, READERS, files.attachment, media="*/*"),
    Route("GET", f"{V}/doctor", doctor.Examine, READERS),
    # Decisions
    Route("POST", f"{V}/notes", writes.CreateNote, OWNERS, status=201),
    Route("POST", f"{V}/notes/merge", writes.MergeNotes, OWNERS),
    Route("POST", f"{V}/refile", writes.Refile, OWNERS),
    Route("POST", f"{V}/inbox/accept", writes.Accept, OWNERS),
    Route("POST", f"{V}/inbox/reject", writes.Reject, OWNERS),
    Route("POST", f"{V}/inbox/merge", writes.MergeProposal, OWNERS),
    Route("POST", f"{V}/commit", writes.Commit, OWNERS),
    # The ledger
    Route("GET", f"{V}/history", history.GetHistory, READERS),
    Route("GET", f"{V}/diff", history.GetDiff, READERS),
    Route("GET", f"{V}/activity", history.GetActivity, READERS),
    Route("GET", f"{V}/provenance", history.GetProvenance, READERS),
    Route("POST", f"{V}/undo", history.Undo, OWNERS),
    Route("POST", f"{V}/ledger/prune", history.PruneLedger, OWNERS),
    # The vault as a git remote
    git.route("GET", f"{V}/git/info/refs", git.DiscoverRefs, READERS, git.discover_refs),
    git.route("POST", f"{V}/git/git-upload-pack", git.Fetch, READERS, git.fetch),
    git.route("POST", f"{V}/git/git-receive-pack", git.Push, OWNERS, git.push),
    # Capture
    Route("POST", f"{V}/capture", runs.Capture, OWNERS),
    Route("GET", "/api/runs", runs.ListRuns, OWNERS),
    Route("GET", "/api/runs/{run}", runs.GetRun, OWNERS),
    Route("GET", "/api/runs/{run}/file", runs.ReadRunFile, OWNERS),
    Route("POST", "/api/runs/{run}/retry", runs.RetryRun, OWNERS),
    Route("POST", "/api/runs/clean", runs.CleanRuns, OWNERS),
    Route("GET", "/api/agents", runs.ListAgents, OWNERS),
    Route("GET", "/api/model", runs.GetModel, OWNERS),
    # Vaults
    Route("GET", "/api/vaults", vaults.ListVaults, READERS),
    Route("POST", "/api/vaults", vaults.CreateVault, OWNERS, status=201),
    Route("POST", "/api/vaults/create", manage.CreateManagedVault, OWNERS, status=201),
    Route("POST", "/api/vaults/update", manage.UpdateVault, OWNERS),
    Route("PATCH", "/api/vaults/{id}", manage.UpdateVault, OWNERS),
    Route("POST", "/api/vaults/alias", manage.AddRedirect, OWNERS),
    Route("DELETE", "/api/vaults/alias", manage.RemoveRedirect, OWNERS),
    Route("POST", "/api/vaults/merge", manage.MergeVaults, OWNERS),
    Route("POST", "/api/vaults/rename", manage.RenameVault, OWNERS),
    Route("POST", "/api/vaults/delete", manage.DeleteVault, OWNERS),
    Route("POST", "/api/vaults/restore", manage.RestoreVault, OWNERS),
    Route("POST", "/api/vaults/sync", sync.SyncVault, OWNERS),
    Route("GET", "/api/trash", manage.ListTrash, OWNERS),
    Route("GET", "/api/places", vaults.GetPlaces, OWNERS),
    Route("POST", "/api/doctor", doctor.ExamineFolder, OWNERS),
    # Access
    Route("POST", "/api/tokens", access.CreateToken, OWNERS, access.create_token, status=201),
    Route("GET", "/api/tokens", access.ListTokens, OWNERS, access.list_tokens),
    Route("DELETE", "/api/tokens/{id}", access.RevokeToken, OWNERS, access.revoke_token),
    Route("POST", "/api/session", access.SignIn, PUBLIC, access.sign_in),
    Route("GET", "/api/session", access.GetSession, PUBLIC, access.get_session),
    Route("DELETE", "/api/session", access.SignOut, PUBLIC, access.sign_out),
    Route("POST", "/api/session/link", access.CreateSignInCode, OWNERS, access.create_sign_in_code),
    # The server itself
    Route("GET", "/api/events", FollowEvents, READERS, follow_events, media=EVENT_STREAM),
    Route("GET", "/api/openapi.json", DescribeApi, PUBLIC, describe_api),
    Route("GET", "/healthz", health.CheckAlive, PUBLIC, health.check_alive),
    Route("GET", "/readyz", health.CheckReady, PUBLIC, health.check_ready),
    Route("GET", "/metrics", health.GetMetrics, READERS, health.get_metrics, media="text/plain"),
    Route("GET", "/", files.GetPage, PUBLIC, files.page, media="text/html"),
    Route("GET", "/app/{file:.+}", files.GetWebFile, PUBLIC, files.web_file, media="*/*"),
)
