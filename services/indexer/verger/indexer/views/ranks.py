"""Moved to `catalog.missing_notes`."""

from verger.indexer.catalog.missing_notes import MissingNote as Ghost
from verger.indexer.catalog.missing_notes import highest
from verger.indexer.catalog.missing_notes import missing_key as ghost_key
from verger.indexer.catalog.missing_notes import missing_notes as ghosts_of
from verger.indexer.catalog.missing_notes import most_linked as most_wanted

__all__ = ["Ghost", "ghost_key", "ghosts_of", "highest", "most_wanted"]
