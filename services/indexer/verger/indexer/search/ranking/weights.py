"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (1.27, 5.42),
    "coverage": (0.14, 0.0),
    "lead": (4.26, 1.15),
    "all_words": (1.76, 1.39),
    "other_wording": (3.31, 0.0),
    "meaning": (0.89, 0.0),
    "nearest": (1.86, 0.0),
    "topic": (2.17, 0.0),
    "focus": (1.64, 0.0),
    "like_best": (1.2, 0.0),
    "named": (1.2, 2.03),
    "named_as_written": (3.76, 3.79),
    "named_and_known": (2.58, 3.17),
    "period": (2.0, 1.19),
    "named_or_cited": (3.41, 3.35),
    "links_to_named": (0.76, 0.46),
    "link_words": (1.54, 1.39),
    "cited_by_best": (6.58, 5.73),
}
PASSAGE = {
    "note": (0.48, 0.43),
    "words": (1.4, 2.17),
    "coverage": (3.46, 4.25),
    "meaning": (4.52, 0.0),
    "words_before": (0.47, 0.9),
    "meaning_before": (1.23, 0.0),
    "label": (2.5, 2.79),
    "period": (1.12, 0.74),
    "length": (1.19, 0.63),
    "opening": (2.09, 2.7),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
