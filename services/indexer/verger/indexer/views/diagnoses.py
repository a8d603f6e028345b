"""The problems that the index can see, each with its remedy."""

from verger.shared import limits
from verger.shared.messages.doctor import Diagnosis

UNAVAILABLE = Diagnosis(
    "unavailable",
    "error",
    "The vault cannot be read",
    "Fix the cause. The vault then comes back by itself, and no note counts as deleted.",
)
SETTINGS = Diagnosis(
    "settings",
    "error",
    "vault.json is malformed",
    "Correct the file. Notes are checked against the schema once it can be read.",
)
SKIPPED = Diagnosis(
    "skipped",
    "error",
    "Files that are not indexed",
    "Do what each case says. Until then, search and agents do not see the file.",
)
CONFLICT_COPIES = Diagnosis(
    "conflict_copies",
    "error",
    "Conflict copies left by a sync tool",
    "Each may hold edits that its original lacks. Move them over, then delete the copy.",
)
WATCHER = Diagnosis(
    "watcher",
    "warning",
    "Edits made outside Verger show late",
    "Raise the limits named, then restart Verger. Rescans still find every change.",
)
EMBEDDING = Diagnosis(
    "embedding",
    "warning",
    "Search goes by words alone, since the embedding model fails",
    "Verger keeps trying. Check the network and VERGER_EMBEDDING_MODEL, which also takes a "
    "folder, or `off`.",
)
FRONTMATTER = Diagnosis(
    "frontmatter",
    "warning",
    "Frontmatter that cannot be read in full",
    "Correct the line named. Until then properties may be missed, and appends refused.",
)
LARGE_NOTES = Diagnosis(
    "large_notes",
    "warning",
    "Notes near the size limit",
    f"Move part of each to a new note. Past {limits.NOTE_BYTES // limits.KB} KB, a note takes no "
    "appends and is not searched.",
)
HIDDEN = Diagnosis(
    "hidden",
    "info",
    "Files hidden from agents",
    "To change what agents see, run `verger vault privacy` with `--allow PATH` or `--hide PATH`.",
)
SCHEMA_FIT = Diagnosis(
    "schema_fit",
    "info",
    "Changes that would fit the schema to your notes",
    "Run `verger vault fit`. It edits only vault.json, and `verger undo` takes it back.",
)
UNREAD = Diagnosis(
    "unread",
    "info",
    "Files in a form that Verger does not read",
    "Do what each case says, if you want the file searched and its links followed.",
)
DUPLICATES = Diagnosis(
    "duplicates",
    "warning",
    "File names that several notes share",
    "A link by that name may reach the wrong one. If they are one thing, run "
    "`verger note merge NOTE INTO`; if not, `verger note refile NOTE --name NAME --rewrite-links`.",
)
ATTACHMENTS = Diagnosis(
    "missing_attachments",
    "info",
    "Pictures and files that are linked to but missing",
    "Put the file back anywhere in the vault, or correct the link.",
)
UNKNOWN_TYPES = Diagnosis(
    "unknown_types",
    "warning",
    "Notes of a type that the schema lacks",
    "Add the type to `types` in vault.json, or run "
    "`verger note refile NOTE --type TYPE --rewrite-links`.",
)
VALUES = Diagnosis(
    "invalid_values",
    "warning",
    "Notes whose status or date the schema does not allow",
    "Correct the value, or add the status to its type in vault.json.",
)
MISFILED = Diagnosis(
    "misfiled",
    "warning",
    "Notes outside their type's folder",
    "Run `verger note refile NOTE --type TYPE --rewrite-links`, or change the type's `folder` in "
    "vault.json.",
)
MISSING_KEYS = Diagnosis(
    "missing_keys",
    "info",
    "Notes that lack required frontmatter",
    "They are searchable as they are. Add the keys or, if this vault does without them, "
    "take them out of `requiredFrontmatter` in vault.json.",
)
FILE_NAMES = Diagnosis(
    "file_names",
    "info",
    "File names that differ from those Verger gives",
    "They work as they are. To rename one, run `verger note refile NOTE --name NAME "
    "--rewrite-links`.",
)
UNRESOLVED = Diagnosis(
    "unresolved",
    "info",
    "Names that are linked to but have no note",
    "Write the note, add the name to an existing note's `aliases`, or correct the link.",
)
ALIASES = Diagnosis(
    "shared_aliases",
    "info",
    "Aliases that another note also claims",
    "If the notes are one thing, run `verger note merge NOTE INTO`; if not, remove the alias.",
)
ORPHANS = Diagnosis(
    "orphans",
    "info",
    "Notes with no link to or from another",
    "Link each from a related note, or leave it: search still finds it.",
)
NO_TEXT = Diagnosis(
    "unreadable_documents",
    "warning",
    "PDFs and canvases whose text cannot be searched",
    "Each line gives the cause. A file is read again when it changes.",
)
