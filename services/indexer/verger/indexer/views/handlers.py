"""The requests that views answer."""

from verger.indexer.views import folders
from verger.indexer.views.attachments import read_attachment
from verger.indexer.views.backlinks import list_backlinks
from verger.indexer.views.browse import get_attachment_folder, get_home, list_folder, list_tags
from verger.indexer.views.doctor import examine_notes
from verger.indexer.views.graph import get_graph
from verger.indexer.views.listing import list_notes, suggest_notes
from verger.indexer.views.overview import get_overview
from verger.indexer.views.render import preview_note, render_note

HANDLERS = (
    list_notes,
    suggest_notes,
    get_graph,
    get_overview,
    render_note,
    preview_note,
    list_folder,
    list_tags,
    get_home,
    get_attachment_folder,
    read_attachment,
    list_backlinks,
    examine_notes,
    *folders.HANDLERS,
)
