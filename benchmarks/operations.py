"""Every operation of Verger, through each interface that offers it."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import uvloop

from benchmarks import load
from benchmarks.agent import Agent, marker, scatter, time_agent, time_outside_edit
from benchmarks.clients import Http, Mcp, answers
from benchmarks.deployment import VAULT, VERGER, Deployment
from benchmarks.processes import Process, cpu_share, resident_memory, settle, started
from benchmarks.timing import Table, duration, each, elapsed, p99, until
from benchmarks.workload import Workload

_CHECKOUT_FILES = 5000


def time_verger(table: Table, server: Deployment, work: Workload, idle_seconds: float) -> None:
    http = server.http()
    with server.running() as processes:
        agent = partial(_agent, processes)
        rest = agent(lambda **call: str(http.post(f"{VAULT}/tool", **call)["text"]))
        until(lambda: answers(lambda: http.get("/readyz")))
        http.post("/api/vaults", name="other")
        _mount(table, server, rest, work)
        settle(processes)
        mcp = Mcp.over_http(server.http(), f"{VAULT}/mcp")
        time_agent(table, "MCP", agent(lambda **call: mcp.call("vault", **call)), work)
        table.median("Recall, MCP", each(lambda q: mcp.call("recall", query=q), work.queries))
        _reads(table, http, work)
        with started([VERGER, "mcp", "-v", "bench"], server.env, server.log, piped=True) as bridge:
            mcp = Mcp.over_stdio(bridge)
            time_agent(table, "MCP on stdio", agent(lambda **c: mcp.call("vault", **c)), work)
        time_agent(table, "REST tool", rest, work)
        time_outside_edit(table, rest, work)
        table.put("Resident memory", resident_memory(processes))
        _writes(table, http, work)
        _whole_vault(table, server, http)
        _commands(table, server, work)
        times = uvloop.run(load.search_under_load(server, work))
        rate = f"{len(times) / load.SECONDS:.0f} a second, p99 {duration(p99(times))}"
        table.put("Searches at 32 connections, beside appends", rate)
        _checkout(table, http, work)
        settle(processes)
        table.put("Resident memory after all of these", resident_memory(processes))
        if idle_seconds:
            table.put("Idle, of one core", f"{cpu_share(processes, idle_seconds):.1%}")

    work.edit(work.paths[-1], word := marker())
    start = time.perf_counter()
    with server.running():
        until(lambda: rest.finds(word))
        table.put("Restart until an up-to-date search", duration(time.perf_counter() - start))


def _agent(processes: list[Process], tool: Callable[..., str]) -> Agent:
    return Agent(
        search=lambda query: tool(command="search", query=query),
        read=lambda path: tool(command="read", note=path),
        backlinks=lambda path: tool(command="links", note=path),
        append=lambda path, entry: tool(command="append_log", note=path, entry=entry),
        settle=lambda: settle(processes),
    )


@contextmanager
def _neighbour(table: Table, server: Deployment, during: str) -> Iterator[None]:
    """Report the longest that a search of another vault had to wait."""
    http, times, done = server.http(), [0.0], False

    def keep_searching() -> None:
        while not done:
            times.append(elapsed(lambda: http.get("/api/vaults/other/search", q="note")))
            time.sleep(0.05)

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(keep_searching)
        try:
            yield
        finally:
            done = True
        searching.result()
    table.put(f"Longest wait of another vault, during {during}", duration(max(times)))


def _mount(table: Table, server: Deployment, agent: Agent, work: Workload) -> None:
    words = scatter(work)
    with _neighbour(table, server, "the mount"), ThreadPoolExecutor() as pool:
        start = time.perf_counter()
        made = pool.submit(server.http().post, "/api/vaults", name="bench", path=str(work.root))
        until(lambda: all(map(agent.finds, words)) or (made.done() and made.exception()))
        table.put("Mount until searchable", duration(time.perf_counter() - start))
        made.result()
        table.put("Mount until the first commit too", duration(time.perf_counter() - start))


def _reads(table: Table, http: Http, work: Workload) -> None:
    searches = each(lambda query: http.get(f"{VAULT}/search", q=query), work.queries)
    table.median("Search, REST", searches)
    table.put("Search, REST, p99", duration(p99(searches)))
    table.median("Read, REST", each(lambda p: http.get(f"{VAULT}/note", path=p), work.sample))
    table.median("Recall, REST", each(lambda q: http.get(f"{VAULT}/recall", q=q), work.queries))
    for route in ("render", "graph", "related", "backlinks"):
        name = f"{route.capitalize()}, REST"
        table.median(name, each(lambda p: http.get(f"{VAULT}/{route}", path=p), work.sample))  # noqa: B023
    prefixes = [query[:4] for query in work.queries]
    table.median("Complete a name", each(lambda q: http.get(f"{VAULT}/suggest", q=q), prefixes))


def _writes(table: Table, http: Http, work: Workload) -> None:
    def timed(name: str, route: str, bodies: list[dict[str, str]]) -> list[str]:
        paths: list[str] = []

        def send(body: dict[str, str]) -> None:
            reply = http.post(f"{VAULT}/{route}", **body)
            assert reply.get("committed", True), reply
            paths.append(reply.get("path"))

        table.median(name, each(send, bodies))
        return paths

    def new_notes(**more: str) -> list[dict[str, str]]:
        return [
            {"name": f"{marker()}-new", "type": "person", "content": "New."} | more
            for _ in range(30)
        ]

    filed = timed("Create a note", "notes", new_notes())
    proposals = timed("Propose", "tool", new_notes(command="propose"))
    table.median("List the inbox", each(lambda _: http.get(f"{VAULT}/inbox"), range(10)))
    timed("Accept, with its commit", "inbox/accept", [{"file": p} for p in proposals[::2]])
    timed("Reject, with its commit", "inbox/reject", [{"file": p} for p in proposals[1::2]])
    edit = {"command": "propose_edit", "old": "New.", "new": "Newer.", "reason": "A test."}
    timed("Propose an edit", "tool", [edit | {"note": path} for path in filed[15:]])
    edits = json.loads(http.get(f"{VAULT}/inbox"))["edits"]
    timed("Accept an edit, with its commit", "inbox/accept", [{"edit": e["id"]} for e in edits])
    timed("Refile, with its commit", "refile", [{"path": p, "type": "org"} for p in filed[:15]])
    history = each(lambda path: http.get(f"{VAULT}/history", path=path), work.sample[:60])
    table.median("History", history)


def _whole_vault(table: Table, server: Deployment, http: Http) -> None:
    def changed_then(route: str) -> float:
        """After a write, so that no reply comes from a cache."""
        http.post(f"{VAULT}/notes", name=marker(), type="person")
        return elapsed(lambda: http.get(f"{VAULT}/{route}"))

    for name, route in {"Prompt": "prompt", "List a page": "notes", "Doctor": "doctor"}.items():
        table.median(name, [changed_then(route) for _ in range(3)])
    with _neighbour(table, server, "the whole index"):
        table.median("Whole index", [changed_then("index") for _ in range(5)])
    tag = http.reply_headers["ETag"]
    unchanged = each(lambda _: http.send("GET", f"{VAULT}/index", If_None_Match=tag), range(100))
    table.median("Whole index, unchanged", unchanged)


def _commands(table: Table, server: Deployment, work: Workload) -> None:
    def timed(name: str, command: list[str], inputs: list[str], *last: str) -> None:
        times = each(lambda it: server.cli(*command, "-v", "bench", "--", it, *last), inputs[:10])
        table.median(f"{name}, CLI", times)

    timed("Search", ["search"], work.queries)
    timed("Recall", ["recall"], work.queries)
    timed("Read", ["note", "show"], work.sample)
    timed("Backlinks", ["note", "links"], work.sample)
    timed("Append", ["note", "append"], work.sample, marker())


def _checkout(table: Table, http: Http, work: Workload) -> None:
    paths, word = work.paths[:_CHECKOUT_FILES], marker()
    start = time.perf_counter()
    for path in paths:
        work.edit(path, f"#{word}")
    # The listing shows a file before its text can be searched.
    work.edit(paths[-1], last := marker())
    expected = f'"total":{len(paths)}'.encode()
    until(lambda: expected in http.get(f"{VAULT}/notes", q=f"tag:{word}", limit=1))
    until(lambda: b".md" in http.get(f"{VAULT}/search", q=last))
    table.put(
        f"{len(paths):,} files changed, until searchable", duration(time.perf_counter() - start)
    )
