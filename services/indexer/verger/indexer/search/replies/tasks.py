"""The task lines that `task:open` and `task:done` list."""

import re
from typing import NamedTuple

from verger.indexer.search.parts import heading_at
from verger.indexer.search.passages import TASK, Passage
from verger.indexer.search.queries import Condition, Term, all_words
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.standing import standing
from verger.indexer.search.words import STEMMED, for_index

_PARTS = 1000
"""Tasks are read from so many parts: those that best match the words."""
_DUE = re.compile(
    r"(?:📅|\bdue\b|\bby\b|\bdeadline\b)[\s:(\[\ufe0f]*+([0-9]{4}-[0-9]{2}-[0-9]{2})", re.IGNORECASE
)


class Task(NamedTuple):
    path: str
    passage: Passage
    due: str | None


def find_tasks(question: Question) -> list[Task]:
    """List the tasks that concern the most of the words, the soonest due first.

    A task concerns the words of its line, of its heading, and of the names of its note and of the
    notes which that links to.
    """
    reader, state = question.reader, question.filters.task or "open"
    terms = list(question.terms.values())
    has_tasks = [Condition("marks", state)]
    concerned = [_concerned(question, term) for term in terms]
    found = reader.top_parts(terms, question.scope, _PARTS, has_tasks)
    if any(concerned):
        found += reader.top_parts(
            [], question.scope.only(set().union(*concerned)), _PARTS, has_tasks
        )
    paths = {each.id: each.path for each in found if not question.catalog.is_template(each.path)}
    weighed: list[tuple[int, int, Task]] = []
    for id, part in reader.parts(paths).items():
        for box in TASK.finditer(part.text):
            line = part.text[box.start() :].partition("\n")[0].strip()
            if (box[1] in "xX") != (state == "done") or line.endswith(f"[{box[1]}]"):
                continue
            heading = heading_at(part, box.start())
            own = set(STEMMED.analyze(for_index(f"{line} {heading}"))) if terms else set()
            in_line = [not own.isdisjoint(term.forms) for term in terms]
            matches = sum(
                has or paths[id] in notes for has, notes in zip(in_line, concerned, strict=True)
            )
            passage = Passage(line, part.line + part.text.count("\n", 0, box.start()), heading)
            due = _DUE.search(line)
            weighed.append((matches, sum(in_line), Task(paths[id], passage, due and due[1])))
    most = max((matches for matches, _, _ in weighed), default=0)
    tasks = [task for matches, _, task in weighed if matches == most and (most or not terms)]
    return sorted(
        tasks, key=lambda t: (standing(question, t.path), t.due or "9", t.path, t.passage.line)
    )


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
