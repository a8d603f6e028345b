"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (0.33, 4.96),
    "coverage": (0.33, 0.0),
    "lead": (5.18, 1.83),
    "all_words": (1.2, 1.08),
    "other_words": (1.33, 0.82),
    "other_wording": (6.3, 0.0),
    "meaning": (2.31, 0.0),
    "topic": (0.87, 0.0),
    "like_best": (1.74, 0.0),
    "named_too": (1.37, 1.76),
    "period": (1.66, 0.99),
    "named_or_cited": (4.16, 4.01),
    "links_to_named": (2.0, 1.8),
    "link_words": (1.07, 0.97),
    "cited_by_best": (2.61, 2.26),
}
PASSAGE = {
    "note": (0.6, 0.49),
    "words": (1.39, 2.79),
    "coverage": (2.58, 2.72),
    "meaning": (5.07, 0.0),
    "words_before": (0.37, 0.81),
    "meaning_before": (1.04, 0.0),
    "label": (2.28, 2.59),
    "period": (0.95, 0.48),
    "length": (1.13, 0.76),
    "opening": (1.24, 2.32),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
