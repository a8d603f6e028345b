PADDING = "Nothing of note stands here, and so it goes on. " * 8
SPELLINGS = {
    "brücke": "Brücke",
    "Łódź": "ŁÓDŹ",
    "γέφυρα": "Γέφυρα",
    "мост": "Мост",
    "สะพานข้ามน้ำ": "สะพานข้ามน้ำ",
    "桥梁": "桥梁",
    "cafeteria": "cafétéria",
}


async def test_a_snippet_shows_the_word_in_any_script_case_and_accents(vault_of):
    words = SPELLINGS.values()
    vault = await vault_of({f"{n}.md": f"{PADDING}{w}. {PADDING}" for n, w in enumerate(words)})

    for query, word in SPELLINGS.items():
        hits = (await vault.get("/search", q=query))["hits"]
        assert word in hits[0]["snippet"]
