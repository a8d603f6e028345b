"""Deciding what to do with each of a source's files. Nothing here writes to the disk."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import R
from verger.shared.messages.manage import MergeAction, MergeStep
from verger.shared.notes import frontmatter
from verger.shared.notes.duplicates import merge_duplicates, takes_body
from verger.shared.notes.merge import add_aliases
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import Parsed
from verger.shared.paths import GLOSSARY, is_conflict_copy
from verger.triage.git.program import GitError
from verger.triage.ledger.receipts import Receipt
from verger.triage.ledger.set_aside import SetAside
from verger.triage.plans import Change, Operation, Plan
from verger.triage.streamed import SourceChangedError
from verger.triage.vault_merge.matching import Matcher
from verger.triage.vault_merge.placing import Placer
from verger.triage.vault_merge.relinking import MergeRelinker
from verger.triage.vault_merge.snapshot import SnapshotFile, VaultSnapshot

COPYING = (MergeAction.COPY, MergeAction.INBOX, MergeAction.RENAME)
TO_REVIEW = (MergeAction.INBOX, MergeAction.RENAME, MergeAction.LEAVE)

_Decision = tuple[MergeAction, str | None, str | None]
"""What is done, where the file then is, and why."""


@dataclass
class VaultMerge:
    """The target in memory, and the steps taken as each source is added to it."""

    target: VaultSnapshot
    dedup: bool
    earlier: Mapping[tuple[str, str], Receipt]
    admits_any_type: bool = False
    steps: list[MergeStep] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    """The sources' versions of the deduplicated notes, where they differ from the result."""

    def __post_init__(self) -> None:
        self._original = dict(self.target.files)
        """The target's files as they are on disk."""

    def add_source(self, source: VaultSnapshot, ids: Collection[str]) -> None:
        """Merge a source into the target. `ids` are its own and those that redirect to it."""
        try:
            _SourceMerge(self, source, ids).run()
        except GitError as error:
            raise VergerError(
                Code.CONFLICT, f"Nothing was written, as git cannot tell what it ignores. {error}"
            ) from error
        except SourceChangedError:
            raise VergerError(
                Code.CONFLICT, "Nothing was written, as a note changed meanwhile. Try again."
            ) from None

    def plan(self, reply: R, operation: Operation, message: str, summary: str) -> Plan[R]:
        """The one write that makes the target what it is in memory."""
        changes = []
        for path, file in self.target.files.items():
            old = self._original.get(path)
            if old is None or old.hash != file.hash:
                changes.append(
                    Change(path, old.content if old else None, file.content, mode=file.mode)
                )
        return Plan(
            reply,
            operation,
            changes,
            message=message if changes else None,
            summary=summary,
            records=[*self.receipts, *self.set_aside],
        )


class _SourceMerge:
    def __init__(self, merge: VaultMerge, source: VaultSnapshot, ids: Collection[str]) -> None:
        self._merge, self._source, self._target, self._ids = merge, source, merge.target, ids
        self._before = dict(merge.target.files)
        self._matcher, self._placer = Matcher(merge.target, source), Placer(merge.target, source)
        self._duplicates: dict[str, list[SnapshotFile]] = {}
        """For each of the target's notes, the duplicates that were merged into it."""

    def run(self) -> None:
        # Files that keep their paths come first, so that no renamed one takes those.
        files = sorted(self._source.files.values(), key=lambda f: f.path in self._before)
        steps = [MergeStep(self._source.id, file.path, *self._decide(file)) for file in files]
        if self._duplicates or any(step.action in COPYING for step in steps):
            self._relink(steps)
        for file, step in zip(files, steps, strict=True):
            if step.to and not self._was_merged(file):
                receipt = Receipt(self._source.uid, file.path, file.hash, step.to, file.counters)
                self._merge.receipts.append(receipt)
                if step.action is MergeAction.DEDUPLICATE and self._differs(file, step.to):
                    kept, summary = self._target.files[step.to], f"{step.path} from {step.source}"
                    lost = SetAside(step.to, file.read(), kept.read(), kept.mode, summary)
                    self._merge.set_aside.append(lost)
        self._merge.steps += sorted(steps, key=lambda step: step.path)

    def _decide(self, original: SnapshotFile) -> _Decision:
        if original.skipped:
            return MergeAction.LEAVE, None, original.skipped
        if receipt := self._was_merged(original):
            return MergeAction.SKIP, receipt.went, "It was merged before."
        file = self._with_target_project(original)
        default_path = self._placer.default_path(original)
        hashes = (original.hash, file.hash)
        is_filed = not (self._source.schema.in_inbox(file.path) or is_conflict_copy(file.path))
        if file.note and is_filed:
            same_id = self._matcher.same_id(file.note)
            if twin := next((each for each in same_id if each.hash in hashes), None):
                return MergeAction.SKIP, twin.path, "The target has it, with the same id."
            if same_id:
                return self._place_elsewhere(
                    file, default_path, f"'{same_id[0].path}' has the same id but differs."
                )
            if self._merge.dedup and (
                matches := self._matcher.matches(file, file.note, default_path)
            ):
                return self._deduplicate(file, file.note, default_path, matches, hashes)
        if default_path in self._before and self._before[default_path].hash in hashes:
            return MergeAction.SKIP, default_path, "The target has the same file."
        if obstacle := self._placer.obstacle(file, default_path) or self._doubt(file):
            return self._place_elsewhere(file, default_path, obstacle)
        if self._placer.would_commit_ignored(file, default_path):
            return _leave_ignored(default_path)
        self._placer.put(file, default_path)
        return MergeAction.COPY, default_path, None

    def _doubt(self, file: SnapshotFile) -> str | None:
        """Why a person should look at a file that has a free path, if there is a reason."""
        type = file.note and file.note.type
        if type and type not in self._target.schema.types and not self._merge.admits_any_type:
            return f"The target has no type '{type}'."
        if self._merge.dedup and (other := self._matcher.doubtful_match(file)):
            return f"It may be the same trap as '{other.path}', but neither has pathPatterns."
        return None

    def _deduplicate(
        self,
        file: SnapshotFile,
        note: Parsed,
        default_path: str,
        matches: list[SnapshotFile],
        hashes: tuple[bytes, bytes],
    ) -> _Decision:
        path = matches[0].path
        if len(matches) > 1:
            return self._place_elsewhere(
                file, default_path, f"It matches both '{path}' and '{matches[1].path}'."
            )
        guards = (self._source.guard, self._target.guard)
        adds_more = file.counters or name_of(path) != note.name
        is_immutable = path == GLOSSARY or any(guard.is_immutable(note.type) for guard in guards)
        if matches[0].hash in hashes and (is_immutable or not adds_more):
            return MergeAction.DEDUPLICATE, path, "The two are the same."
        if is_immutable:
            return self._place_elsewhere(
                file, default_path, f"It differs from '{path}', which no merge may change."
            )
        if self._placer.would_commit_ignored(file, path):
            return _leave_ignored(path)
        ours = self._target.files[path]
        try:
            self._target.files[path] = self._merge_duplicates(ours, file)
        except VergerError as error:
            return self._place_elsewhere(
                file, default_path, f"It cannot be joined with '{path}'. {error.message}"
            )
        self._duplicates.setdefault(path, []).append(file)
        kept = "source" if takes_body(ours.text or "", file.text or "") else "target"
        return MergeAction.DEDUPLICATE, path, f"The {kept}'s body is kept."

    def _place_elsewhere(self, file: SnapshotFile, default_path: str, reason: str) -> _Decision:
        path, name = self._placer.alternative_path(file, default_path), name_of(file.path)
        if path in self._target.files:
            return MergeAction.SKIP, path, "The target has the same file."
        if self._placer.would_commit_ignored(file, path):
            return _leave_ignored(path)
        if file.note and name_of(path) != name and self._placer.is_file_name(name):
            # With the alias, the inbox shows the note that it clashes with.
            with suppress(VergerError):
                file = file.with_text(add_aliases(file.text or "", [name]))
        self._placer.put(file, path)
        in_inbox = self._target.schema.in_inbox(path)
        return MergeAction.INBOX if in_inbox else MergeAction.RENAME, path, reason

    def _merge_duplicates(self, ours: SnapshotFile, theirs: SnapshotFile) -> SnapshotFile:
        receipt = self._merge.earlier.get((self._source.uid, theirs.path))
        text = merge_duplicates(
            ours.text or "",
            theirs.text or "",
            names=(name_of(ours.path), name_of(theirs.path)),
            sections=(self._target.schema.append_section, self._source.schema.append_section),
            counted=receipt.counted if receipt else {},
        )
        return ours.with_text(text)

    def _relink(self, steps: list[MergeStep]) -> None:
        files = self._target.files
        went = {step.path: step.to for step in steps if step.to and step.to in files}
        went |= {link: went[real] for link, real in self._source.symlinks.items() if real in went}
        relinker = MergeRelinker(self._source.name_index(), self._target.name_index(), went)
        for step in steps:
            if step.to and step.action in COPYING:
                files[step.to] = relinker.relinked(files[step.to], step.path)
        for path, duplicates in self._duplicates.items():
            ours = self._before[path]
            relinked = [
                each if each.hash == ours.hash else relinker.relinked(each, each.path)
                for each in duplicates
            ]
            if relinked != duplicates:
                for each in relinked:
                    ours = self._merge_duplicates(ours, each)
                files[path] = ours

    def _differs(self, file: SnapshotFile, path: str) -> bool:
        return file.hash not in (self._before[path].hash, self._target.files[path].hash)

    def _was_merged(self, file: SnapshotFile) -> Receipt | None:
        receipt = self._merge.earlier.get((self._source.uid, file.path))
        return receipt if receipt and receipt.hash == file.hash else None

    def _with_target_project(self, file: SnapshotFile) -> SnapshotFile:
        """Change a `project` property that names the source so that it names the target."""
        if file.note and str(file.note.frontmatter.get("project")) in self._ids:
            with suppress(VergerError):
                return file.with_text(
                    frontmatter.edit(file.text or "", {"project": self._target.id})
                )
        return file


def _leave_ignored(path: str) -> _Decision:
    reason = (
        f"The source keeps it out of git, and the target would commit it as '{path}'. "
        "Ignore that path in the target, and merge again."
    )
    return MergeAction.LEAVE, None, reason
