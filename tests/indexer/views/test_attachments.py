import os


async def test_an_attachment_arrives_byte_for_byte(vault):
    data = bytes(range(256)) * 5000
    vault.write("pics/é & co.png", data)
    reply = await vault.get("/attachment", path="pics/é & co.png")
    assert (reply.body, reply.headers["Content-Type"]) == (data, "image/png")


async def test_nothing_outside_the_fence_is_handed_out(vault, tmp_path):
    (tmp_path / "outside.txt").write_text("outside")
    (vault.root / "out.txt").symlink_to(tmp_path / "outside.txt")
    (vault.root / "config.txt").symlink_to(".git/config")
    for path in (
        "../../outside.txt",
        str(tmp_path / "outside.txt"),
        ".git/config",
        "out.txt",
        "config.txt",
    ):
        (await vault.get("/attachment", path=path)).refused(400, "outside_vault")


async def test_what_is_no_attachment_is_refused_by_name(vault):
    os.mkfifo(vault.root / "pipe")
    refusals = {
        "gone.png": (404, "not_found"),
        "people": (404, "not_found"),
        "pipe": (400, "invalid"),
        "a.md": (400, "invalid"),
    }
    for path, refusal in refusals.items():
        assert path in (await vault.get("/attachment", path=path)).refused(*refusal)
