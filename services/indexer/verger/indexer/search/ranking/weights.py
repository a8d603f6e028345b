"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (1.23, 5.4),
    "coverage": (0.26, 0.0),
    "lead": (4.13, 1.19),
    "all_words": (1.72, 1.52),
    "other_wording": (3.54, 0.0),
    "meaning": (0.94, 0.0),
    "nearest": (1.65, 0.0),
    "topic": (2.27, 0.0),
    "focus": (2.29, 0.0),
    "like_best": (1.27, 0.0),
    "named": (1.38, 2.28),
    "named_as_written": (3.44, 3.28),
    "named_and_known": (2.4, 2.75),
    "period": (2.0, 1.22),
    "named_or_cited": (3.44, 3.38),
    "links_to_named": (0.73, 0.4),
    "link_words": (1.54, 1.39),
    "cited_by_best": (6.56, 5.74),
}
PASSAGE = {
    "note": (0.49, 0.44),
    "words": (1.49, 2.18),
    "coverage": (3.32, 4.15),
    "meaning": (4.38, 0.0),
    "words_before": (0.47, 0.89),
    "meaning_before": (1.27, 0.0),
    "label": (2.49, 2.77),
    "period": (0.81, 0.5),
    "length": (1.19, 0.65),
    "opening": (2.25, 2.8),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
