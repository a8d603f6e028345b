"""What looks like markup in a PDF is its text."""

from tests.indexer.extraction.test_documents import until_found
from tests.support.pdfs import pdf


async def test_no_mark_on_one_page_hides_the_next(server):
    marks = ["<!-- open", "x <b and", "%% open", "`tick", "$$ sum"]
    files = {
        f"{number}.pdf": pdf(f"Write {mark}", f"Mail <clerk> about buoy{number} -> soon.")
        for number, mark in enumerate(marks)
    }
    vault = await server.create_vault("v", files)
    for number, path in enumerate(files):
        text = f"Mail <clerk> about buoy{number} -> soon."
        await until_found(vault, f"buoy{number}", path)
        [passage, *_] = (await vault.get("/recall", q=f"buoy{number}"))["passages"]
        assert (passage["path"], passage["heading"], passage["text"]) == (path, "Page 2", text)
        assert text in (await vault.tool("read", note=f"{path}#Page 2"))["text"]
