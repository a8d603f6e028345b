"""Naming a document to the agents' tool."""

from tests.indexer.extraction.test_documents import until_read
from tests.support.pdfs import pdf


async def test_a_page_is_read_as_search_names_it_and_a_write_is_told_why_it_fails(server):
    files = {"Invoice #2.pdf": pdf("Rope.", "Chain."), "Private/will.pdf": pdf("To Ada.")}
    agent = await (await server.create_vault("v", files)).as_role("agent")
    await until_read(agent, "Invoice #2.pdf")
    page = await agent.tool("read", note="Invoice #2.pdf#Page 2")
    assert page["text"] == "## Page 2\n\nChain.\n"

    async def refusal(note):
        return (await agent.tool("append_log", note=note, entry="x")).refused(404, "not_found")

    assert "only be searched and read" in await refusal("Invoice #2.pdf")
    assert await refusal("will.pdf") == await refusal("absent.pdf")
