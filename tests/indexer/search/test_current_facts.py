"""An agent with only MCP gets each fact in one short call, before and after a correction."""

import os
import random
import time

from tests.indexer.search.test_meaning import until_embedded, with_model
from tests.support.client import write_files

_STARTS = "Alder Birch Cedar Dune Elm Fern Gorse Heath Ivy Juniper".split()  # noqa: SIM905
_ENDS = "field gate hill mere moor port ridge stone vale wick".split()  # noqa: SIM905


def client_notes():
    rng = random.Random(16)
    files = {}
    for name in [start + end for start in _STARTS for end in _ENDS][:95]:
        files[f"orgs/{name.lower()}.md"] = (
            f"---\ntype: org\nupdated: 2026-0{rng.randint(5, 9)}-10\n---\n# {name}\n\n"
            f"{name} is a client that makes {rng.choice(['rope', 'sails', 'pumps', 'maps'])}.\n\n"
            f"- [ ] Send {name} the report\n\n## Log\n\n"
            f"- 2026-0{rng.randint(1, 4)}-10 — Agreed a price of {rng.randint(400, 700)} a day.\n"
        )
    return files | {
        "orgs/brightwater.md": "---\ntype: org\nupdated: 2026-06-02\n---\n# Brightwater\n\n"
        "A ferry line, and our oldest client.\n\n- [x] Send the quote\n\n## Log\n\n"
        "- 2025-02-03 — Agreed a price of 800 a day.\n"
        "- 2025-11-20 — Agreed a new price of 950 a day.\n"
        "- 2026-06-02 — The price is now 1,100 a day, agreed with Mira.\n",
        "meetings/2026-06-02-review.md": "With [[brightwater]].\n\n- [ ] Renew the contract\n",
        "people/mira-okafor.md": "---\ntype: person\nupdated: 2026-01-05\n---\n# Mira Okafor\n\n"
        "Mira works at Brightwater, as head of operations.\n",
        "decisions/hosting-on-premises.md": "---\ndate: 2025-03-01\n---\n"
        "We decided to host the booking system on our own servers.\n",
        "decisions/hosting-in-the-cloud.md": "---\ndate: 2026-04-01\n"
        'supersedes: "[[hosting-on-premises]]"\n---\nThe booking system moves to a rented cloud.\n',
    }


async def test_each_current_fact_takes_one_short_call_before_and_after_a_correction(tmp_path):
    root, files = tmp_path / "clients", client_notes()
    write_files(root, files)
    for path in files.keys() - {"meetings/2026-06-02-review.md"}:
        os.utime(root / path, (time.time() - 60 * 86400,) * 2)
    async with with_model(tmp_path) as server:
        vault = await until_embedded(await server.create_vault("notes", path=str(root), git=False))
        agent = await vault.as_role("agent")

        async def call(tool, **arguments):
            params = {"name": tool, "arguments": arguments}
            reply = await agent.post(
                "/mcp", jsonrpc="2.0", id=1, method="tools/call", params=params
            )
            assert not reply["result"].get("isError"), reply.json
            return reply["result"]["content"][0]["text"]

        async def check(expected):
            await until_embedded(vault)
            for query, (right, *outdated) in expected.items():
                text = await call("recall", query=query)
                assert len(text) < 2000, text
                assert right in text, text
                assert not any(each in text.partition(right)[0] for each in outdated), text

        price, employer = "What is the current price for Brightwater?", "Where does Mira work?"
        decision = "What did we decide about hosting the booking system?"
        await check(
            {
                price: ("1,100", "950", "800"),
                employer: ("works at Brightwater",),
                decision: ("rented cloud", "own servers"),
                "task:open Brightwater": ("Renew the contract", "quote", "report"),
                "changed:7d": ("2026-06-02-review", "orgs/", "people/"),
            }
        )
        for note, old, new in (
            ("brightwater", "A ferry line,", "A ferry line that pays a price of 1,100,"),
            ("mira-okafor", "works at Brightwater", "works at Dunegate"),
            ("hosting-in-the-cloud", "a rented cloud", "a cloud in Norway"),
            ("2026-06-02-review", "Renew the contract", "Renew the lease"),
        ):
            await call(
                "vault", command="propose_edit", note=note, old=old, new=new, reason="Told so."
            )
        await check({employer: ("works at Brightwater", "Dunegate")})
        edits = [each["id"] for each in (await vault.get("/inbox"))["edits"]]
        assert (await vault.post("/inbox/accept", edits=edits)).status == 200
        await call(
            "vault", command="append_log", note="brightwater", entry="Agreed a price of 1,200."
        )
        await check(
            {
                price: ("1,200", "1,100", "950", "800"),
                employer: ("works at Dunegate", "Brightwater"),
                decision: ("cloud in Norway", "own servers"),
                "task:open Brightwater": ("Renew the lease", "contract"),
                "changed:7d": ("people/mira-okafor.md", "alder"),
            }
        )
