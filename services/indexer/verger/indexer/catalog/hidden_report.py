"""Tells the owner which files are hidden from agents, grouped by place and reason."""

from collections import Counter

from verger.indexer.catalog.catalog import Catalog
from verger.shared.messages.hidden import Hidden, HiddenGroup
from verger.shared.paths import VAULT_JSON


def hidden_report(catalog: Catalog) -> Hidden:
    hidden = sorted(catalog.hidden_files.hidden().keys() - {VAULT_JSON})
    places = Counter(filter(None, map(catalog.hidden_files.hiding, hidden)))
    groups = [
        HiddenGroup(each.place, each.reason, each.sentence, files)
        for each, files in sorted(places.items(), key=lambda item: item[0][::-1])
    ]
    return Hidden(hidden, groups)
