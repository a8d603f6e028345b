"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (1.24, 5.4),
    "coverage": (0.25, 0.0),
    "lead": (4.16, 1.19),
    "all_words": (1.76, 1.52),
    "other_wording": (3.48, 0.0),
    "meaning": (0.96, 0.0),
    "nearest": (1.81, 0.0),
    "topic": (2.07, 0.0),
    "focus": (1.61, 0.0),
    "like_best": (1.19, 0.0),
    "named": (1.36, 2.28),
    "named_as_written": (3.44, 3.28),
    "named_and_known": (2.32, 2.75),
    "period": (2.02, 1.22),
    "named_or_cited": (3.45, 3.38),
    "links_to_named": (0.73, 0.4),
    "link_words": (1.54, 1.39),
    "cited_by_best": (6.54, 5.74),
}
PASSAGE = {
    "note": (0.48, 0.44),
    "words": (1.49, 2.18),
    "coverage": (3.32, 4.15),
    "meaning": (4.36, 0.0),
    "words_before": (0.48, 0.89),
    "meaning_before": (1.26, 0.0),
    "label": (2.5, 2.77),
    "period": (0.83, 0.5),
    "length": (1.21, 0.64),
    "opening": (2.29, 2.8),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
