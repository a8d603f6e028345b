import os
from pathlib import Path


def test_a_file_goes_up_comes_down_and_is_replaced_only_on_request(bound):
    Path("plan.pdf").write_bytes(first := bytes(range(256)) * 4000)
    assert "Stored scans/plan.pdf" in bound.ok("attachment put plan.pdf scans/")
    Path("plan.pdf").write_bytes(b"second")
    assert "--replace" in bound.fails(4, "attachment put plan.pdf scans/plan.pdf")
    replaced = bound.ok("attachment put plan.pdf scans/plan.pdf --replace")
    assert (bound.root / "scans/plan.pdf").read_bytes() == b"second"
    bound.ok(replaced.rpartition("verger ")[2])

    assert "--replace" in bound.fails(4, "attachment get scans/plan.pdf")
    bound.ok("attachment get scans/plan.pdf --replace")
    assert Path("plan.pdf").read_bytes() == first
    assert "no file" in bound.fails(3, "attachment get gone.pdf")
    assert not Path("gone.pdf").exists()
    assert "cannot be written" in bound.fails(2, "attachment get scans/plan.pdf no/folder.pdf")
    os.mkfifo("pipe")
    assert "not a file" in bound.fails(2, "attachment get scans/plan.pdf pipe --replace")
    assert "upload" in bound.ok("history scans/plan.pdf")
