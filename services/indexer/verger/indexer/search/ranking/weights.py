"""The ranker's one table. `python -m benchmarks.fit_weights` prints it.

A score is the sum of each signal times its weight. Each signal has two weights: one for a query
that has a vector, and one for words alone. docs/search.md explains the signals.
"""

NOTE = {
    "words": (1.23, 5.5),
    "coverage": (0.23, 0.0),
    "lead": (4.18, 1.0),
    "all_words": (1.78, 1.55),
    "other_wording": (3.36, 0.0),
    "meaning": (0.93, 0.0),
    "nearest": (1.83, 0.0),
    "topic": (2.08, 0.0),
    "focus": (1.63, 0.0),
    "like_best": (1.23, 0.0),
    "named": (1.37, 2.27),
    "named_as_written": (3.45, 3.27),
    "named_and_known": (2.29, 2.75),
    "period": (2.0, 1.19),
    "named_or_cited": (3.45, 3.38),
    "links_to_named": (0.74, 0.39),
    "link_words": (1.53, 1.38),
    "cited_by_best": (6.56, 5.74),
}
PASSAGE = {
    "note": (0.48, 0.43),
    "words": (1.51, 2.2),
    "coverage": (3.27, 4.15),
    "meaning": (4.43, 0.0),
    "words_before": (0.5, 0.9),
    "meaning_before": (1.23, 0.0),
    "label": (2.5, 2.79),
    "period": (1.07, 0.72),
    "length": (1.2, 0.62),
    "opening": (2.13, 2.69),
}


def weights(table: dict[str, tuple[float, float]], *, with_meaning: bool) -> dict[str, float]:
    return {signal: pair[not with_meaning] for signal, pair in table.items()}
