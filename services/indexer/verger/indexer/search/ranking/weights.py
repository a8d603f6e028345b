"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.

`cited_by_best` stands 1 above its fitted weight: the fit seeks the first place, and the second note
of a two-step answer need only be among the first few.
"""

NOTE = {
    "words": (0.91, 4.63),
    "coverage": (0.0, 0.0),
    "lead": (4.5, 2.32),
    "all_words": (1.53, 1.14),
    "other_words": (1.63, 0.52),
    "other_wording": (3.88, 0.0),
    "meaning": (0.33, 0.0),
    "nearest": (1.75, 0.0),
    "topic": (1.61, 0.0),
    "focus": (2.11, 0.0),
    "like_best": (1.45, 0.0),
    "named_too": (0.17, 0.74),
    "period": (1.87, 0.99),
    "named_or_cited": (3.04, 2.82),
    "links_to_named": (2.02, 1.86),
    "link_words": (0.95, 0.87),
    "cited_by_best": (3.5, 2.28),
}
PASSAGE = {
    "note": (0.66, 0.51),
    "words": (1.3, 2.48),
    "coverage": (2.53, 2.88),
    "meaning": (4.58, 0.0),
    "words_before": (0.44, 0.88),
    "meaning_before": (0.99, 0.0),
    "label": (2.58, 2.85),
    "period": (0.88, 0.67),
    "length": (1.38, 0.78),
    "opening": (1.9, 2.7),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
