"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (1.63, 5.53),
    "coverage": (1.09, 0.0),
    "title": (0.0, 0.45),
    "meaning": (2.82, 0.0),
    "topic": (2.93, 0.0),
    "like_best": (1.31, 0.0),
    "named": (0.0, 0.0),
    "period": (1.53, 0.78),
    "linked_from_named": (4.23, 3.52),
    "links_to_named": (1.48, 1.6),
    "link_words": (1.49, 1.11),
    "cited_by_best": (2.33, 2.29),
}
PASSAGE = {
    "note": (0.65, 0.7),
    "words": (1.85, 4.67),
    "coverage": (0.0, 0.0),
    "meaning": (7.47, 0.0),
    "words_before": (0.47, 0.66),
    "words_around": (0.0, 0.0),
    "meaning_before": (0.81, 0.0),
    "meaning_around": (0.0, 0.0),
    "label": (1.45, 1.81),
    "period": (0.8, 0.16),
    "length": (1.08, 1.05),
    "states": (0.21, 0.32),
    "opening": (0.35, 1.04),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
