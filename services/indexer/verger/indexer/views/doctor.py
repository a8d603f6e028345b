"""Examining a folder's notes, mounted or not."""

import asyncio
import heapq
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from typing import get_args

from verger.indexer.catalog.batches import yielding_batches
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.hidden_report import hidden_report
from verger.indexer.catalog.missing_notes import (
    MissingNote,
    highest,
    missing_key,
    missing_notes,
    most_linked,
)
from verger.indexer.catalog.sorted_notes import unfiled
from verger.indexer.indexer import Indexer
from verger.indexer.views import diagnoses
from verger.indexer.views.folders import fit_to_catalog, mounted_at, read_folder, unread_files
from verger.shared import limits
from verger.shared.messages.base import Call
from verger.shared.messages.doctor import CASES, Case, Diagnosis, Finding, Report, Severity
from verger.shared.messages.peer import ExamineNotes
from verger.shared.notes import validate
from verger.shared.notes.links import is_attachment
from verger.shared.paths import VAULT_JSON, is_conflict_copy
from verger.shared.visibility import Reason
from verger.shared.wording import count

_EXAMPLES = 2
_PATHS_PER_NAME = 5
_DIAGNOSES: dict[validate.Rule, Diagnosis] = {
    "keys": diagnoses.MISSING_KEYS,
    "type": diagnoses.UNKNOWN_TYPES,
    "value": diagnoses.VALUES,
    "spelling": diagnoses.FILE_NAMES,
    "prefix": diagnoses.FILE_NAMES,
    "folder": diagnoses.MISFILED,
}


async def examine_notes(indexer: Indexer, request: ExamineNotes, call: Call) -> Report:
    vault = await mounted_at(indexer, request.root)
    if vault is None:
        return await _examine(await asyncio.to_thread(read_folder, Path(request.root)), [])
    if vault.problem:
        return Report(0, diagnoses.UNAVAILABLE.found([Case([], vault.problem)]))
    warnings = [each for each in vault.warnings if each != vault.catalog.rules.warning]
    report = await _examine(vault.catalog, warnings)
    if indexer.embedder and (problem := indexer.embedder.problem):
        report.findings += diagnoses.EMBEDDING.found([Case([], problem)])
        report.findings.sort(key=lambda each: get_args(Severity).index(each.severity))
    return report


async def _examine(catalog: Catalog, watcher_warnings: list[str]) -> Report:
    warning = catalog.rules.warning
    skipped = [Case([file.path], file.reason) for file in catalog.skipped()]
    copies, unreadable, orphans = await _single_note_cases(catalog)
    names, aliases = await _shared_names(catalog)
    unread = [Case([file.path], file.reason) for file in unread_files(catalog.entries)]
    groups = (each for each in hidden_report(catalog).groups if each.reason != Reason.CONFLICT_COPY)
    hidden = [Case([each.path], each.why, each.files) for each in groups]
    # While vault.json is malformed, checks against the default schema would be noise.
    departures = [] if warning else await _schema_findings(catalog)
    fit = (await fit_to_catalog(catalog, catalog.rules.schema)).changes if departures else []
    findings = [
        *diagnoses.SETTINGS.found([Case([VAULT_JSON], warning)] if warning else []),
        *diagnoses.SKIPPED.found(skipped),
        *diagnoses.NO_TEXT.found(_without_text(catalog)),
        *diagnoses.CONFLICT_COPIES.found(copies),
        *diagnoses.WATCHER.found([Case([], each) for each in watcher_warnings]),
        *diagnoses.FRONTMATTER.found(unreadable),
        *diagnoses.LARGE_NOTES.found(_large_notes(catalog)),
        *names,
        *diagnoses.HIDDEN.found(hidden),
        *diagnoses.SCHEMA_FIT.found([Case([], change) for change in fit]),
        *diagnoses.UNREAD.found(unread),
        *await _unresolved(catalog),
        *await _missing_attachments(catalog),
        *aliases,
        *departures,
        *diagnoses.ORPHANS.found(orphans),
    ]
    return Report(catalog.note_count, findings)


def _large_notes(catalog: Catalog) -> list[Case]:
    large = [catalog.entries[path] for path in catalog.nearly_full]
    return [
        Case([entry.path], f"It has {entry.size // limits.KB} KB.")
        for entry in sorted(large, key=lambda entry: -entry.size)
    ]


def _without_text(catalog: Catalog) -> list[Case]:
    problems = ((path, catalog.entries[path].extract_problem) for path in sorted(catalog.extracts))
    return [Case([path], problem) for path, problem in problems if problem]


async def _single_note_cases(catalog: Catalog) -> tuple[list[Case], list[Case], list[Case]]:
    """Find the conflict copies, the unreadable frontmatter and the orphans."""
    copies, unreadable, orphans = [], [], []
    links, may_stand_alone = catalog.links, unfiled(catalog)
    async for paths in yielding_batches(catalog.notes):
        for path in filter(catalog.notes.__contains__, paths):
            if is_conflict_copy(path):
                copies.append(Case([path], ""))
                continue
            if catalog.is_template(path):
                continue
            if problems := catalog.notes[path].problems:
                unreadable.append(Case([path], " ".join(problems)))
            is_linked = path in links.inbound or path in links.outbound
            is_exempt = path in may_stand_alone or validate.is_exempt(catalog.notes[path], path)
            if not (is_linked or is_exempt):
                orphans.append(Case([path], ""))
    return copies, unreadable, orphans


async def _shared_names(catalog: Catalog) -> tuple[list[Finding], list[Finding]]:
    """Find the file names, then the aliases, that several notes share."""
    name_index = catalog.name_index
    names: dict[str, list[str]] = {}
    aliases: dict[str, list[str]] = {}
    async for keys in yielding_batches(name_index.names):
        names |= {
            key: list(paths) for key in keys if len(paths := name_index.names.get(key, ())) > 1
        }
    async for keys in yielding_batches(name_index.aliases):
        for key in filter(name_index.aliases.__contains__, keys):
            if len(paths := [*name_index.names.get(key, ()), *name_index.aliases[key]]) > 1:
                aliases[key] = paths
    return (
        diagnoses.DUPLICATES.found(await _shared_name_cases(catalog, names), len(names)),
        diagnoses.ALIASES.found(await _shared_name_cases(catalog, aliases), len(aliases)),
    )


async def _shared_name_cases(catalog: Catalog, claimed: dict[str, list[str]]) -> list[Case]:
    """Make a case of each shared name, those with the most ambiguous links first."""
    ambiguous = await _count_ambiguous_linkers(catalog, claimed)
    cases = []
    for key in await highest(claimed, ambiguous.__getitem__, CASES):
        links = f"Links in {count(ambiguous[key], 'note')} are" if ambiguous[key] else "No link is"
        detail = f"'{key}' names {count(len(claimed[key]), 'note')}. {links} ambiguous."
        cases.append(Case(heapq.nsmallest(_PATHS_PER_NAME, claimed[key]), detail))
    return cases


async def _count_ambiguous_linkers(catalog: Catalog, claimed: dict[str, list[str]]) -> Counter[str]:
    """Count for each shared name the notes whose link to it could mean several."""
    keys_by_source: defaultdict[str, set[str]] = defaultdict(set)
    async for keys in yielding_batches(claimed, 50):
        for key in keys:
            for source in chain(*(catalog.links.inbound.get(path, ()) for path in claimed[key])):
                keys_by_source[source].add(key)
    counts: Counter[str] = Counter()
    async for sources in yielding_batches(keys_by_source, 50):
        for source in filter(catalog.notes.__contains__, sources):
            counts.update(
                {
                    key
                    for target in catalog.notes[source].links
                    if (key := missing_key(target)) in keys_by_source[source]
                    and len(catalog.name_index.candidates(target, source)) > 1
                }
            )
    return counts


async def _unresolved(catalog: Catalog) -> list[Finding]:
    return await _most_linked(diagnoses.UNRESOLVED, await missing_notes(catalog))


async def _missing_attachments(catalog: Catalog) -> list[Finding]:
    missing: dict[str, MissingNote] = {}
    async for paths in yielding_batches(catalog.notes):
        for path in filter(catalog.notes.__contains__, paths):
            for target in filter(is_attachment, catalog.notes[path].links):
                if catalog.name_index.resolve(target, path) is None:
                    missing.setdefault(target, MissingNote(target, [])).sources.append(path)
    return await _most_linked(diagnoses.ATTACHMENTS, missing)


async def _most_linked(diagnosis: Diagnosis, ghosts: dict[str, MissingNote]) -> list[Finding]:
    cases = [
        Case(
            heapq.nsmallest(_EXAMPLES, sources),
            f"'{target}' is linked from {count(len(sources), 'note')}.",
        )
        for target, sources in await most_linked(ghosts, CASES)
    ]
    return diagnosis.found(cases, len(ghosts))


async def _schema_findings(catalog: Catalog) -> list[Finding]:
    """Find the notes that break the schema. All with the same cause make one case."""
    causes: dict[Diagnosis, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    async for paths in yielding_batches(catalog.notes, 200):
        for path in paths:
            note = catalog.notes.get(path)
            is_checked = note and catalog.is_checked(path) and not catalog.is_left_unfitted(path)
            if note and is_checked and not is_conflict_copy(path):
                found = validate.departures(catalog.rules.schema, note, path)
                for diagnosis, cause in dict(map(_cause, found)).items():
                    causes[diagnosis][cause].append(path)
    findings = []
    for diagnosis in sorted(causes):
        commonest = sorted(causes[diagnosis].items(), key=lambda item: (-len(item[1]), item[0]))
        findings += diagnosis.found([_grouped_case(cause, paths) for cause, paths in commonest])
    return findings


def _cause(departure: validate.Departure) -> tuple[Diagnosis, str]:
    """The diagnosis and sentence to group a note under. The sentence must not name the note."""
    rule, sentence = departure
    return _DIAGNOSES[rule], "Not in lower case with dashes." if rule == "spelling" else sentence


def _grouped_case(cause: str, paths: list[str]) -> Case:
    detail = cause if len(paths) <= _EXAMPLES else f"{count(len(paths), 'note')}: {cause}"
    return Case(heapq.nsmallest(_EXAMPLES, paths), detail, len(paths))
