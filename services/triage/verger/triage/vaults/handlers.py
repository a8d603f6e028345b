"""The handlers of every request that manages vaults."""

from verger.shared.bus import Handler
from verger.triage.vaults import (
    creation,
    places,
    purging,
    redirects,
    renaming,
    settings,
    trash,
    updating,
)
from verger.triage.writing.state import Triage

HANDLERS: list[Handler[Triage]] = [
    places.get_places,
    creation.create_vault,
    creation.create_managed_vault,
    updating.update_vault,
    settings.get_privacy,
    settings.change_privacy,
    settings.fit_schema,
    redirects.add_redirect,
    redirects.remove_redirect,
    renaming.rename_vault,
    trash.delete_vault,
    trash.list_trash,
    trash.restore_vault,
    purging.check_purge,
    purging.purge_vault,
]
