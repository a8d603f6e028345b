"""Making small PDFs."""

import zlib


def pdf(*pages, trailer=b""):
    """Each page is its lines of text, or the bytes of a compressed content stream."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", b"<</Subtype/Type1/BaseFont/Helvetica>>"]
    for page in pages:
        if isinstance(page, str):
            lines = b"".join(b"(%b)' " % line.encode() for line in page.splitlines())
            page = zlib.compress(b"BT/F 9 Tf 12 TL 20 800 Td%bET" % lines)
        objects.append(
            b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(page), page)
        )
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 840]/Contents %d 0 R"
            b"/Resources<</Font<</F 3 0 R>>>>>>" % len(objects)
        )
    kids = b" ".join(b"%d 0 R" % (5 + 2 * index) for index in range(len(pages)))
    objects[1] = b"<</Type/Pages/Kids[%b]/Count %d>>" % (kids, len(pages))
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%%PDF-1.4\n%btrailer<</Root 1 0 R%b>>\n%%%%EOF" % (body, trailer)
