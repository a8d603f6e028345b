"""What the ledger stores of files: deltas, and nothing after a purge."""

import random
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verger.shared.messages.base import Call
from verger.triage.ledger import deltas
from verger.triage.ledger.contents import LONGEST_CHAIN
from verger.triage.ledger.ledger import Ledger
from verger.triage.ledger.pruning import Prune
from verger.triage.plans import Change, Operation, Plan
from verger.triage.streamed import hash_of


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "ledger.sqlite")) as ledger:
        yield ledger


def prose(size, seed=1):
    chance = random.Random(seed)
    words = [chance.randbytes(3).hex().encode() for _ in range(5000)]
    return b" ".join(chance.choices(words, k=size // 7))


def save(ledger, vault, before, after, path="a.md", **more):
    plan = Plan(None, Operation.SAVE, [Change(path, before, after)], **more)
    ledger.finish(entry := ledger.record(vault, plan, Call(), None))
    return entry


def stored_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.glob("ledger.sqlite*"))


@given(*[st.binary(max_size=12)] * 4)
def test_a_delta_gives_the_content_back(start, old, new, end):
    base, content = start + old + end, start + new + end
    assert deltas.apply_delta(base, deltas.make_delta(base, content)) == content


def test_short_appends_to_a_long_note_take_under_2_kb_each_and_read_back(ledger, tmp_path):
    versions = [b"updated: 0\n" + prose(370_000)]
    save(ledger, "v", None, versions[0])
    ledger.purge("nothing")
    size = len(stored_bytes(tmp_path))
    for number in range(3 * LONGEST_CHAIN):
        bullet = f"\n- 2031-02-03: called about invoice {number * 7919} (scout)"
        body = versions[-1].partition(b"\n")[2] + bullet.encode()
        versions.append(f"updated: {number // 10}\n".encode() + body)
        save(ledger, "v", *versions[-2:], bullet=bullet)
    ledger.purge("nothing")
    assert (len(stored_bytes(tmp_path)) - size) / len(versions) < 1000
    assert all(ledger.of("v").content(hash_of(each)) == each for each in versions)


def test_a_version_outlives_the_pruning_of_the_one_that_it_was_a_delta_on(ledger):
    versions = [prose(5000) + b"." * number for number in range(4)]
    save(ledger, "v", *versions[:2])
    last = save(ledger, "v", *versions[1:3])
    kept = save(ledger, "v", *versions[2:])
    prune = Plan(None, records=[Prune(ledger.of("v").get(kept).time)])
    ledger.store_records("v", prune, Call(), None)
    assert ledger.of("v").get(last).pruned
    assert ledger.of("v").changes(kept) == [Change("a.md", *versions[2:])]


def test_a_purge_leaves_no_byte_of_a_vault_and_all_of_another(ledger, tmp_path):
    secret, shared = random.Random(2).randbytes(300), prose(5000)
    save(ledger, "gone-uid", None, shared + secret, "diary.md", bullet="a secret bullet")
    save(ledger, "gone-uid", shared + secret, shared, "diary.md", reason="a secret reason")
    ledger.drop(
        ledger.record("gone-uid", Plan(None, Operation.SAVE, summary="a secret"), Call(), None)
    )
    kept = save(ledger, "kept", None, shared)
    traces = (secret[100:130], b"a secret", b"diary.md", b"gone-uid")
    assert all(trace in stored_bytes(tmp_path) for trace in traces[1:])

    ledger.purge("gone-uid")
    assert not any(trace in stored_bytes(tmp_path) for trace in traces)
    assert len(ledger.of("kept").query("SELECT * FROM contents")) == 1
    assert ledger.of("kept").changes(kept) == [Change("a.md", None, shared)]
