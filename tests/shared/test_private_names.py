import pytest

from verger.shared.private_names import is_instruction_file, is_named_by_date, is_private_folder

CASES = {
    is_named_by_date: (
        "2027-01-04|20270104|2027_01_04|2027.1.4|04.01.2027|01-31-2027|27-01-04|2027-W01"
        "|2027-01-04 Monday|Mon, 4 Jan 2027|January 4th, 2027|4. März 2027|2027年1月4日"
        "|4 de enero de 2027|2027-01-04 (月)|2027-Jan-04",
        "2027-01-04-kickoff|2027|1984|v2.10.3|1.2.10|202701041230|2027-13-40|May 2027 plan"
        "|12345678|2027-01-04 a",
    ),
    is_private_folder: (
        "Journal|journals|05 - Journal|10.01 Diary|📓 Daily Notes|_private|PERSONAL|Tagebuch"
        "|Privé|Prive\u0301|Дневник|日記|Journal 2026|My Journal|Persönlich",
        "Journal Articles|Personal Finance|Private Equity|people|2027|daily-standups",
    ),
    is_instruction_file: (
        "CLAUDE|claude|a/AGENTS|CLAUDE.local|GEMINI|x.instructions|copilot-instructions|SKILL",
        "claude-shannon|skill|warp|vault-conventions|travel agents",
    ),
}


@pytest.mark.parametrize("matches", CASES)
def test_names_are_recognised_in_their_usual_spellings_only(matches):
    wanted, others = (names.split("|") for names in CASES[matches])
    suffix = "" if matches is is_private_folder else ".md"
    assert [name for name in wanted + others if matches(name + suffix)] == wanted
