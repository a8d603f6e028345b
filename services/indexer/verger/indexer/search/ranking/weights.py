"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (1.25, 5.44),
    "coverage": (0.24, 0.0),
    "lead": (4.15, 1.11),
    "all_words": (1.76, 1.52),
    "other_wording": (3.47, 0.0),
    "meaning": (0.96, 0.0),
    "nearest": (1.81, 0.0),
    "topic": (2.08, 0.0),
    "focus": (1.6, 0.0),
    "like_best": (1.19, 0.0),
    "named": (1.36, 2.28),
    "named_as_written": (3.44, 3.28),
    "named_and_known": (2.32, 2.75),
    "period": (2.06, 1.25),
    "named_or_cited": (3.44, 3.37),
    "links_to_named": (0.74, 0.4),
    "link_words": (1.54, 1.38),
    "cited_by_best": (6.54, 5.75),
}
PASSAGE = {
    "note": (0.49, 0.44),
    "words": (1.54, 2.21),
    "coverage": (3.23, 4.1),
    "meaning": (4.38, 0.0),
    "words_before": (0.52, 0.91),
    "meaning_before": (1.21, 0.0),
    "label": (2.5, 2.77),
    "period": (0.84, 0.5),
    "length": (1.19, 0.62),
    "opening": (2.21, 2.76),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
