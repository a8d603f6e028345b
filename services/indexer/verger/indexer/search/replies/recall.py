"""Recall: the best passages, packed into a budget."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from math import log

from verger.indexer.search.dates import leading_date, note_date
from verger.indexer.search.passages import Passage, passages, restates_name, shown_heading
from verger.indexer.search.queries import all_words
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.analysis import analyse_ahead
from verger.indexer.search.ranking.links import LINK_SIGNALS
from verger.indexer.search.ranking.notes import Candidate, rank_notes
from verger.indexer.search.ranking.passages import PassageRanking, Ranked, best_parts
from verger.indexer.search.ranking.relevance import unknown_name_notice
from verger.indexer.search.ranking.standing import newer_first, standing, successors
from verger.indexer.search.replies.hits import filtered_notes, url_conditions
from verger.indexer.search.replies.tasks import find_tasks
from verger.indexer.search.words import query_words, stems
from verger.shared.messages.recall import Recalled, RecalledPassage
from verger.shared.search_text import CHARS_A_TOKEN, RecallText

_TAGS = re.compile(r"^(?:tags?|title|alias(?:es)?): .*", re.MULTILINE | re.IGNORECASE)
_EMBED = re.compile(r"!\[\[[^]]*\]\]")
_QUERY_BLOCK = re.compile(r"```(dataview|tasks|query|base)(?:js)?\s")
"""Obsidian shows such a block's results, and not its words."""
_POOL = 20
_FEWEST_PARTS = 12
_CHARS_A_PART = 400
_CHARS_A_PASSAGE = 60
_CHARS_A_TASK = 10
_ALWAYS = 2
"""So many of the best passages are packed first, however long they are."""
_FAR_BELOW = 8
"""A passage that scores so much less than the best is not worth its tokens."""
_NOTE_CLOSE, _NOTE_FAR_BELOW = 3, 7.5
_COMPARED = 10
_MANY = 1000
_ALIKE_SCORE, _ALIKE_MEANING = 2.5, 0.15


async def recall(ask: Callable[[], Awaitable[Question]], tokens: int) -> Recalled:
    """Choose passages so that their text, with its headers, fits the budget.

    A question does not outlast a wait, so `ask` may be called twice.
    """
    question, room = await ask(), tokens * CHARS_A_TOKEN
    if question.filters.task:
        offered = [Ranked(*task) for task in find_tasks(question, room // _CHARS_A_TASK + 1)]
    elif not question.text:
        offered = _latest_words(question, filtered_notes(question, room // _CHARS_A_PASSAGE + 1))
    else:
        parts = max(_FEWEST_PARTS, room // _CHARS_A_PART)
        notes = candidates(question, parts)
        if await analyse_ahead(question.reader, list(best_parts(question, notes, parts))):
            question = await ask()
            notes = candidates(question, parts)
        return _pack(question, _best_passages(question, notes, parts, room), tokens, is_ranked=True)
    return _pack(question, offered, tokens, is_ranked=False)


def _pack(question: Question, offered: list[Ranked], tokens: int, *, is_ranked: bool) -> Recalled:
    text, chosen = RecallText(tokens), {}
    for each in offered[:_ALWAYS] + sorted(offered[_ALWAYS:], key=_worth) if is_ranked else offered:
        if text.has_room_for(each.passage.text) and text.add(passage := _describe(question, each)):
            chosen[each] = passage
    ordered = [each for each in offered if each in chosen]
    if is_ranked:
        ordered = _by_standing(
            question, newer_first(ordered, _COMPARED, partial(_written, question), _answer_alike)
        )
    # Scores fall in the order of the passages.
    for each, score in zip(
        ordered, sorted((each.score for each in ordered), reverse=True), strict=True
    ):
        chosen[each].score = score
    notice = question.filters.notice
    if not offered:
        notice = notice or unknown_name_notice(question)
    elif not chosen:
        notice = "No passage fits in so few tokens. Ask for more."
    return Recalled([chosen[each] for each in ordered], notice)


def candidates(question: Question, limit: int) -> list[Candidate]:
    """List the notes whose passages are ranked. Templates are not among them."""
    scope = question.scope.without(question.catalog.templates)
    notes = (
        _contenders(question, rank_notes(question, scope, max(limit, _POOL)))
        if question.words
        else []
    )
    top = _level(notes)
    named = [
        Candidate(path, {}, {"named": 1}, top + _NOTE_CLOSE * 2)
        for path in question.exactly_named()
    ]
    if question.words and ("://" in question.text or not notes):
        found = question.reader.top_parts([], scope, limit, url_conditions(question))
        named += [Candidate(path, {id: 1}, score=top) for path, id, _ in found]
    ordered: dict[str, Candidate] = {}
    for note in named + notes[:limit]:
        for path in successors(question, note.path):
            ordered.setdefault(path, Candidate(path, score=note.score))
        ordered.setdefault(note.path, note)
    for note in notes:
        if note.path in ordered:
            ordered[note.path].parts = ordered[note.path].parts or note.parts
    return list(ordered.values())


def _level(notes: list[Candidate]) -> float:
    """Give the best score without what it owes to a name, as other notes may hold the answer."""
    return max((each.score - each.for_name for each in notes), default=0)


def _contenders(question: Question, notes: list[Candidate]) -> list[Candidate]:
    """Drop the notes far behind the best, and those about other things than the question names.

    A question names the best note if its rarest word is in that note's name or title.
    """
    known = [stem for stem in question.terms if question.reader.count(stem)]
    if not (notes and known):
        return notes
    best, rarest = notes[0], min(known, key=question.reader.count)
    level = _level(notes)
    notes = [each for each in notes if each.score > level - _NOTE_FAR_BELOW]
    note = question.catalog.readable[best.path]
    if question.period or rarest not in stems(query_words(f"{note.name} {note.title}")):
        return notes
    among = question.scope.only(each.path for each in notes)
    mentions = question.reader.top_parts([], among, _MANY, all_words("text", [rarest]))
    mentioning = {each.path for each in mentions}
    return [
        each
        for each in notes
        if each.path in mentioning
        or each.score > level - _NOTE_CLOSE
        or not LINK_SIGNALS.isdisjoint(each.signals)
    ]


def _best_passages(
    question: Question, notes: list[Candidate], parts: int, room: int
) -> list[Ranked]:
    if not notes:
        return []
    ranked = PassageRanking(question, notes, parts).best(room // _CHARS_A_PASSAGE + 10)
    ranked = [each for each in ranked if _says_something(question, each)] or ranked
    # An alias stands in none of its note's passages, so they may all score low.
    named, spread = question.exactly_named(), _FAR_BELOW + notes[0].for_name / 2
    ranked = [
        each
        for each in ranked
        if each.score >= ranked[0].score - spread or each.is_fact or each.path in named
    ]
    ranked = _without_boilerplate(question, ranked, notes[0].path)
    if first := next((each for each in ranked if each.path in named), None):
        ranked.insert(0, ranked.pop(ranked.index(first)))
    # The newest of a note's dated lines, and a retired note's successor, must not miss the budget.
    ranked = newer_first(
        ranked, _COMPARED, lambda each: each.date and _written(question, each), _answer_alike
    )
    return _by_standing(question, ranked)


def _without_boilerplate(question: Question, ranked: list[Ranked], best: str) -> list[Ranked]:
    """Drop the lines that many notes share.

    A shared line stays if it has a term that no other passage has, or is a field of the best note
    and the question asks for it or names that note.
    """
    shared = [question.reader.is_boilerplate(each.passage.line_hash) for each in ranked]
    if all(shared):
        return ranked
    answered = 0
    for each, is_shared in zip(ranked, shared, strict=True):
        answered |= 0 if is_shared else each.matched
    return [
        each
        for each, is_shared in zip(ranked, shared, strict=True)
        if not is_shared
        or each.matched & ~answered
        or each.is_fact
        or (each.path == best and each.is_asked_field)
    ]


def _says_something(question: Question, each: Ranked) -> bool:
    """Tell a passage from a note's own name, and from markup that was not asked for."""
    text = each.passage.text
    if not each.matched and (each.passage.is_label or _EMBED.fullmatch(text)):
        return False
    if (query := _QUERY_BLOCK.match(text)) and query[1] not in question.words:
        return False
    is_only_tags = not (each.is_asked_field or _TAGS.sub("", text).strip())
    return not (is_only_tags or restates_name(text, each.path))


def _written(question: Question, each: Ranked) -> str | None:
    """Give a key that sorts by date. On one day, a Log line is newer than the text above it."""
    if each.date:
        return f"{each.date} {each.passage.line:08}"
    return note_date(question.catalog.readable[each.path])


def _answer_alike(a: Ranked, b: Ranked) -> bool:
    """Tell whether the second has all the first's terms, and is about as likely an answer."""
    return (
        not a.matched & ~b.matched
        and abs(a.score - b.score) < _ALIKE_SCORE
        and abs(a.meaning - b.meaning) < _ALIKE_MEANING
    )


def _by_standing(question: Question, ranked: list[Ranked]) -> list[Ranked]:
    """Put a successor's best passage ahead of a retired note's, and filed notes ahead of others."""
    best = {each.path: each for each in reversed(ranked)}
    ahead = {path: [best[p] for p in successors(question, path) if p in best] for path in best}
    ordered = dict.fromkeys(other for each in ranked for other in (*ahead[each.path], each))
    standings = {path: standing(question, path) for path in best}
    return sorted(ordered, key=lambda each: standings[each.path])


def _worth(each: Ranked) -> float:
    """Order passages for packing: of two that are as likely to answer, the shorter goes first."""
    return log(len(each.passage.text) + _CHARS_A_PASSAGE) * 0.8 - each.score


def _latest_words(question: Question, paths: list[str]) -> list[Ranked]:
    """Stand for each note with its newest dated passage, or else its first."""
    listed = []
    for path in paths:
        ids = question.reader.part_ids(path)
        parts = question.reader.parts({*ids[:1], *ids[-1:]})
        found = [each for id in ids if id in parts for each in passages(parts[id])]
        note = question.catalog.readable[path]
        body = [each for each in found if each.line > 2 or not note.body if not each.is_title]
        dated = [each for each in body if leading_date(each.text)]
        latest = max(reversed(dated), key=lambda each: leading_date(each.text) or "", default=None)
        passage = latest or next(iter(body or found), Passage(note.title, 1))
        listed.append(Ranked(path, passage, leading_date(passage.text)))
    return listed


def _describe(question: Question, ranked: Ranked) -> RecalledPassage:
    path, passage, date, score, *_ = ranked
    note = question.catalog.readable[path]
    written = question.date_of(path) if question.filters.by_change else note_date(note)
    return RecalledPassage(
        path,
        note.title,
        shown_heading(passage.heading, note.title),
        passage.line,
        date or written,
        note.status,
        passage.text,
        score,
        question.catalog.marks(path, question.allowed),
        written,
        list(filter(None, (shown_heading(each, note.title) for each in passage.headings[:-1]))),
        list(passage.intro),
    )
