"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (0.05, 4.88),
    "coverage": (0.69, 0.0),
    "lead": (5.07, 2.0),
    "all_words": (1.48, 1.21),
    "other_words": (1.38, 0.86),
    "other_wording": (6.25, 0.0),
    "meaning": (2.71, 0.0),
    "topic": (0.42, 0.0),
    "focus": (1.41, 0.0),
    "like_best": (1.76, 0.0),
    "named_too": (0.31, 0.77),
    "period": (1.8, 1.05),
    "named_or_cited": (3.03, 2.79),
    "links_to_named": (2.28, 1.96),
    "link_words": (0.86, 0.86),
    "cited_by_best": (2.76, 2.44),
}
PASSAGE = {
    "note": (0.55, 0.47),
    "words": (1.42, 2.56),
    "coverage": (2.65, 3.23),
    "meaning": (4.96, 0.0),
    "words_before": (0.35, 0.81),
    "meaning_before": (1.1, 0.0),
    "label": (2.31, 2.68),
    "period": (0.95, 0.6),
    "length": (1.21, 0.77),
    "opening": (1.6, 2.59),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
