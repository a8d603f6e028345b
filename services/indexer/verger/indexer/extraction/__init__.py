"""The text of PDFs and canvases, as markdown with a heading for each page or card."""
