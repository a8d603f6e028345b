"""The task lines that `task:open` and `task:done` list."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from verger.indexer.search.lines import Line, read_lines
from verger.indexer.search.parts import Part, is_in_code
from verger.indexer.search.passages import TASK, Passage
from verger.indexer.search.queries import Condition, Term, all_words
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.standing import standing
from verger.indexer.search.words import PREPARED, STEMMED, for_index

_PARTS = 1000
"""Tasks are read from so many parts: those that best match the words."""
_BOXES = {"open": re.compile(r"\[[ /]\] (.*)"), "done": re.compile(r"\[[xX]\] (.*)")}
_NEVER = "9"
"""Sorts after every date."""
_DUE = re.compile(
    r"(?:📅|\bdue\b|\bby\b|\bdeadline\b)[\s:(\[\ufe0f]*+([0-9]{4}-[0-9]{2}-[0-9]{2})", re.IGNORECASE
)


class Task(NamedTuple):
    path: str
    passage: Passage
    due: str | None


class _Line(NamedTuple):
    """A task's line. Lines sort as their tasks are listed."""

    standing: int
    due: str
    path: str
    part_line: int
    lines_above: int
    text: str
    part_id: int


def find_tasks(question: Question, limit: int) -> list[Task]:
    """List the tasks that concern the most of the words, the soonest due first.

    A task concerns the words of its line, of the headings and lines that introduce it, and of the
    names of its note and of the notes which that links to.
    """
    reader, state = question.reader, question.filters.task or "open"
    terms = list(question.terms.values())
    has_tasks = [Condition("marks", state)]
    concerned = [_concerned(question, term) for term in terms]
    found = reader.top_parts(terms, question.scope, _PARTS, has_tasks)
    if any(concerned):
        among = question.scope.only(set().union(*concerned))
        found += reader.top_parts(terms, among, _PARTS, has_tasks)
    hits = {each.id: each for each in found if not question.catalog.is_template(each.path)}
    parts = reader.parts(hits)

    @cache
    def terms_in(text: str) -> frozenset[int]:
        words = set(PREPARED.analyze(for_index(text))) if terms else set()
        return frozenset(n for n, term in enumerate(terms) if not words.isdisjoint(term.forms))

    @cache
    def lines_of(id: int) -> list[Line]:
        return read_lines(parts[id])

    def terms_of(line: Line) -> frozenset[int]:
        return terms_in(line.text).union(*map(terms_in, (*line.headings, *line.intro)))

    by_matches: defaultdict[int, list[_Line]] = defaultdict(list)
    for id, part in parts.items():
        path, _, score = hits[id]
        of_note = {number for number, notes in enumerate(concerned) if path in notes}
        has_terms = score or terms_in(part.outline)
        if terms and not (has_terms or of_note):
            continue
        place = standing(question, path)
        for above, text in _task_lines(part, state):
            own = terms_of(lines_of(id)[above]) if terms and has_terms else ()
            due = day[1] if (day := _DUE.search(text)) else _NEVER
            line = _Line(place, due, path, part.line, above, text, id)
            by_matches[len(of_note.union(own))].append(line)
    most = max(by_matches, default=0)
    first = heapq.nsmallest(limit, by_matches[most]) if most or not terms else []
    return [_task(line, lines_of(line.part_id)[line.lines_above]) for line in first]


def _task_lines(part: Part, state: str) -> Iterator[tuple[int, str]]:
    """Yield each task's place among the lines, and its line. Searching for boxes is quickest."""
    text = part.text
    for box in _BOXES[state].finditer(text):
        start = text.rfind("\n", 0, box.start()) + 1
        task = TASK.match(text, start)
        if task and task.end() == box.start(1) and box[1].strip() and not is_in_code(part, start):
            yield text.count("\n", 0, start), text[start : box.end()].strip()


def _task(line: _Line, read: Line) -> Task:
    text = read.text.rstrip() if read.intro else line.text
    passage = Passage(text, line.part_line + line.lines_above, read.headings, read.intro)
    return Task(line.path, passage, None if line.due == _NEVER else line.due)


def _concerned(question: Question, term: Term) -> set[str]:
    """Find the notes with the term in their names or title, and the notes that link to those."""
    words = [word for word in question.words if STEMMED.analyze(word)[0] in term.forms]
    everywhere = question.scope._replace(among=None)
    named = {
        each.path
        for field in ("names", "title")
        for word in {*words, *term.forms}
        for each in question.reader.top_parts([], everywhere, _PARTS, all_words(field, [word]))
    }
    return named.union(*(question.neighbours(path)[1] for path in named))
