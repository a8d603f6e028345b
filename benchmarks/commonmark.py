"""Compare links and code with the CommonMark spec: `python -m benchmarks.commonmark spec.json`.

The file is the spec's list of examples, each with its `markdown` and its `html`. Their targets,
such as `/url`, are first made names of notes, since Verger takes those for web addresses.
"""

import html
import json
import re
import sys
from pathlib import Path

from benchmarks.fidelity import local_target
from verger.shared.notes.links import find_links
from verger.shared.notes.markdown import mask_code

_WORD = re.compile("[a-z]{3,}")


def _with_notes(text: str) -> str:
    return re.sub(r"/(ur[il]\d?)\b", r"\1.md", text)


def _links_agree(markdown: str, expected: str) -> bool:
    urls = re.findall(r'<(?:a href|img src)="([^"]*)"', expected)
    written_as_html = re.findall(r'(?:href|src)=["\']?([^"\' >]*)', markdown)
    theirs = {local_target(html.unescape(url)) for url in urls if url not in written_as_html}
    return {link.target for link in find_links(f"\n{markdown}") if not link.wiki} == theirs - {""}


def _code_agrees(markdown: str, expected: str) -> bool:
    """Whether the words that Verger masks are those in the spec's `<code>` elements."""
    masked = mask_code(markdown, thorough=True)
    ours = {word[0] for word in _WORD.finditer(markdown) if masked[word.start()] == "`"}
    code = "" if "<code" in markdown else " ".join(re.findall(r"(?s)<code(.*?)</code>", expected))
    theirs = set(_WORD.findall(html.unescape(code))) - {"class", "language"}
    fence_lines = " ".join(re.findall(r"(?:```|~~~).*", markdown))
    return ours ^ theirs <= set(_WORD.findall(fence_lines))


def main(file: Path) -> None:
    examples = json.loads(file.read_text())
    for name, agrees in (("Links", _links_agree), ("Code", _code_agrees)):
        differing = [
            example["example"]
            for example in examples
            if not agrees(_with_notes(example["markdown"]), _with_notes(example["html"]))
        ]
        print(f"{name}: {len(examples) - len(differing)} of {len(examples)} agree", *differing)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
