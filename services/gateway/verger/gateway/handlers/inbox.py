"""The inbox's list, put together from the indexer's part and triage's."""

from verger.gateway.state import RequestContext
from verger.shared.errors import Code, VergerError
from verger.shared.messages.inbox import GetInboxRecords, Inbox, ListInbox


async def list_inbox(context: RequestContext, request: ListInbox) -> Inbox:
    """While triage is down, the proposals are still listed, without their authors."""
    inbox = await context.ask(request)
    records = GetInboxRecords(
        request.vault,
        [proposal.path for proposal in inbox.proposals],
        offset=max(request.offset - inbox.total, 0),
        limit=request.limit and request.limit - len(inbox.proposals),
    )
    try:
        found = await context.ask(records)
    except VergerError as error:
        if error.code is not Code.UNAVAILABLE:
            raise
        inbox.warnings = (f"Edits and authors are not listed. {error.message}",)
        return inbox
    for proposal in inbox.proposals:
        author = found.authors[proposal.path]
        proposal.actor, proposal.time = author.actor, author.time
        proposal.contributors = author.contributors
    return Inbox(inbox.proposals, found.edits, inbox.total + found.total_edits)
