import pytest

# Enough files at once go straight into tantivy; a few are scored apart until the next commit.
FILLER = {f"filler/{number}.md": f"Nothing to see, number {number}." for number in range(20)}


@pytest.fixture(params=["committed", "just written"])
def vault_of(request, server):
    async def make(files):
        if request.param == "committed":
            return await server.create_vault("notes", FILLER | files, git=False)
        vault = await server.create_vault("notes", FILLER | dict.fromkeys(files, ""), git=False)
        for path, content in files.items():
            assert (await vault.save(path, content)).status == 200
        return vault

    return make
