"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (1.37, 5.71),
    "coverage": (1.25, 0.0),
    "all_words": (1.22, 1.03),
    "other_words": (1.4, 0.86),
    "other_wording": (6.39, 0.0),
    "meaning": (2.95, 0.0),
    "topic": (1.18, 0.0),
    "like_best": (1.36, 0.0),
    "named": (0.0, 0.0),
    "named_too": (1.3, 1.76),
    "period": (1.91, 1.04),
    "linked_from_named": (4.29, 3.95),
    "links_to_named": (1.98, 1.87),
    "link_words": (0.98, 0.93),
    "cited_by_best": (2.5, 2.25),
}
PASSAGE = {
    "note": (0.61, 0.68),
    "words": (1.53, 4.58),
    "coverage": (0.0, 0.0),
    "meaning": (7.94, 0.0),
    "words_before": (0.46, 0.57),
    "words_around": (0.0, 0.0),
    "meaning_before": (0.6, 0.0),
    "meaning_around": (0.0, 0.0),
    "label": (1.58, 1.95),
    "period": (1.07, 0.12),
    "length": (1.09, 1.03),
    "states": (0.19, 0.35),
    "opening": (0.46, 1.91),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
