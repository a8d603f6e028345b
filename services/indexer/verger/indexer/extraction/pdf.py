"""A program that reads a PDF from standard input, and prints an `Extracted` as JSON.

PDFium is native code, and the file is a stranger's. So it runs in a process of its own, at a
low priority, with limited memory and time, and unable to write to a file.
"""

import os
import re
import resource
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import IO

import msgspec
import pypdfium2  # type: ignore[import-untyped]

from verger.indexer.extraction.extracted import Extracted, from_sections
from verger.indexer.extraction.paragraphs import paragraphs
from verger.shared import limits

_LIMITS = {
    resource.RLIMIT_DATA: 512 * limits.MB,
    resource.RLIMIT_CPU: limits.EXTRACTION_SECONDS,
    resource.RLIMIT_FSIZE: 0,
    resource.RLIMIT_CORE: 0,
}
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
# PDFium gives U+FFFE for the hyphen of a word that is split across lines.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f\xad\ufffe\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def extract(file: IO[bytes]) -> Extracted:
    try:
        with closing(pypdfium2.PdfDocument(file)) as document:
            extracted = from_sections(_pages(document))
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            return Extracted(problem="It is encrypted. Save a copy without the password.")
        return Extracted(problem="It is broken, or not a PDF. Download or export it again.")
    if not (extracted.text or extracted.problem):
        return Extracted(problem="It has no text, so it is probably scanned. Run OCR on it.")
    return extracted


def _pages(document: pypdfium2.PdfDocument) -> Iterator[tuple[str, str]]:
    for index in range(len(document)):
        with closing(document[index]) as page, closing(page.get_textpage()) as characters:
            text = _NOT_TEXT.sub("", characters.get_text_range())
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        yield f"Page {index + 1}", paragraphs(text)


if __name__ == "__main__":
    os.nice(10)
    for kind, limit in _LIMITS.items():
        with suppress(ValueError):  # The limit in force is already lower.
            resource.setrlimit(kind, (limit, limit))
    sys.stdout.buffer.write(msgspec.json.encode(extract(sys.stdin.buffer)))
