import random

from verger.shared.notes.markdown import mask_code, spans

STARTS = ["", "", "", "- ", "1. ", "> ", "  ", "    ", "\t", "      ", "-     ", "# ", "[^1]: "]
LINES = [
    *("", "", "", "text [[a]]", "é `[[b]]`", "a ` [[c]]", "```", "~~~", "<!--", "-->", "<div>"),
    *("<pre>", "</pre>", "a | b", "--|--", "===", "---", "[x]: y", "[[d]]", "**e** [[e]]"),
]


def brackets_outside_code(body):
    code = list(spans(body, "Code", "CodeBlock"))
    brackets = (at for at, char in enumerate(body) if char == "[")
    return [at for at in brackets if not any(start <= at < end for start, end in code)]


def test_masking_in_pieces_finds_the_code_that_one_parse_finds(monkeypatch):
    monkeypatch.setattr("verger.shared.notes.markdown._PIECE_CHARS", 8)
    rng = random.Random(1)
    for _ in range(4000):
        lines = [
            "".join(rng.choices(STARTS, k=rng.randint(0, 2))) + rng.choice(LINES)
            for _ in range(rng.randint(2, 12))
        ]
        body = rng.choice(["\n", "\r\n"]).join(lines)
        masked = mask_code(body)
        assert len(masked) == len(body)
        left = [at for at, char in enumerate(masked) if char == "["]
        assert left == brackets_outside_code(body), repr(body)
