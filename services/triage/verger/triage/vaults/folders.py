"""To be removed once the service calls `pending.recover_folders`."""

from verger.triage.vaults.pending import recover_folders

take_back_unsaved_move = recover_folders
