"""Markdown as HTML that can run no script and fetch nothing from elsewhere."""

import re

import nh3
import pyromark

_MARKDOWN = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
)
_ATTACHMENT = re.compile(r"/api/vaults/(?!\.\.?/)[a-z0-9._-]+/attachment\?")


def to_html(markdown: str) -> str:
    """An image keeps its source only if that is a vault's attachment route."""
    return _CLEANER.clean(_MARKDOWN.html(markdown))


def _local_images_only(_tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "src" and not _ATTACHMENT.match(value) else value


_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map"} | {"input"},
    attributes={
        "a": {"href", "title", "data-path", "data-heading", "data-unresolved"},
        "blockquote": {"data-callout"},
        "details": {"open"},
        "div": {"data-embed"},
        "img": {"src", "alt", "title", "width", "height"},
        "input": {"checked"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    attribute_filter=_local_images_only,
    set_tag_attribute_values={"input": {"type": "checkbox", "disabled": ""}},
)
