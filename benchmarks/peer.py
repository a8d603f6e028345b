"""markdown-vault-mcp in keyword mode, with its file watcher and an index on disk."""

import time
from pathlib import Path

from benchmarks.agent import Agent, marker, scatter, time_agent
from benchmarks.clients import Http, Mcp, answers
from benchmarks.processes import Process, free_port, resident_memory, settle, started
from benchmarks.timing import Table, duration, until
from benchmarks.workload import Workload


def time_peer(table: Table, program: str, work: Workload, scratch: Path) -> None:
    env = {
        "MARKDOWN_VAULT_MCP_SOURCE_DIR": str(work.root),
        "MARKDOWN_VAULT_MCP_INDEX_PATH": str(scratch / "index.db"),
        "MARKDOWN_VAULT_MCP_READ_ONLY": "false",
        "MARKDOWN_VAULT_MCP_LOG_LEVEL": "WARNING",
    }
    port, log = free_port(), scratch / "log"
    over_http = [program, "serve", "--transport", "http", "--port", str(port)]

    def connect(process: Process) -> Agent:
        until(lambda: answers(lambda: Mcp.over_http(Http(port), "/mcp")))
        return _agent(Mcp.over_http(Http(port), "/mcp"), process)

    words = scatter(work)
    with started(over_http, env, log) as process:
        agent, start = connect(process), time.perf_counter()
        until(lambda: all(map(agent.finds, words)))
        table.put("Mount until searchable", duration(time.perf_counter() - start))
        agent.settle()
        time_agent(table, "MCP", agent, work)
        table.put("Resident memory", resident_memory([process]))

    work.edit(work.paths[-1], word := marker())
    start = time.perf_counter()
    with started(over_http, env, log) as process:
        agent = connect(process)
        until(lambda: agent.finds(word))
        table.put("Restart until an up-to-date search", duration(time.perf_counter() - start))


def _agent(mcp: Mcp, process: Process) -> Agent:
    return Agent(
        search=lambda query: mcp.call("search", query=query, limit=20, mode="keyword"),
        read=lambda path: mcp.call("read", path=path),
        backlinks=lambda path: mcp.call("get_backlinks", path=path),
        append=lambda path, entry: mcp.call("append", path=path, content=f"- {entry}"),
        settle=lambda: settle([process]),
    )
