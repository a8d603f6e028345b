from tests.support.waiting import eventually


async def test_a_name_beats_part_of_one_then_a_title_then_the_text(vault_of):
    vault = await vault_of(
        {
            "text.md": "ferry " * 50,
            "titled.md": "# The ferry",
            "ferryman.md": "Rows.",
            "boat.md": "---\naliases: [Ferry]\n---\n",
            "deep/ferry.md": "Sails.",
        }
    )
    hits = (await vault.get("/search", q="Ferry"))["hits"]
    assert [(hit["name"], hit["match"]) for hit in hits] == [
        ("ferry", "name"),
        ("boat", "name"),
        ("ferryman", "partial"),
        ("titled", "title"),
        ("text", "body"),
    ]
    scores = [hit["score"] for hit in hits]
    assert scores == sorted(scores, reverse=True)
    assert len((await vault.get("/search", q="ferry", limit=2))["hits"]) == 2
    assert await vault.search("rryma") == ["ferryman.md"]


async def test_a_question_ranks_by_its_stemmed_words_and_needs_not_all(vault_of):
    padding = "Unrelated words. " * 40
    vault = await vault_of(
        {
            "a.md": f"{padding}\nBoth ferries were repainted in May.\n{padding}",
            "b.md": f"{padding} A ferry. {padding}",
            "c.md": "When is it, and what is the use?",
        }
    )
    hits = (await vault.get("/search", q="When did we repaint the ferry in Oslo?"))["hits"]
    assert [hit["path"] for hit in hits] == ["a.md", "b.md"]
    assert "ferries were repainted" in hits[0]["snippet"]
    assert len(hits[0]["snippet"]) < 220


async def test_a_snippet_is_plain_and_holds_text_or_one_property(vault_of):
    note = "---\nport: Bergen quay\nstatus: active\n---\n## Stock\nTin [[can|cans]] in [C# 2](x)."
    vault = await vault_of({"a.md": note})
    for query, snippet in {"stock": "Stock Tin cans in C# 2.", "quay": "Bergen quay"}.items():
        assert (await vault.get("/search", q=query))["hits"][0]["snippet"] == snippet


async def test_words_are_found_in_any_script(vault_of):
    cases = [
        ("cafe", "Met at the Café today", "Café"),
        ("naïve", "A naive plan", "naive"),
        ("予算", "来年の予算を決めました", "予算"),
        ("港", "船到了港口", "港"),
        ("예산", "내년 예산을 정했다", "예산"),
        ("งบประมาณ", "เราอนุมัติงบประมาณแล้ว", "งบประมาณ"),
        ("бюджеты", "Бюджета не хватило", "Бюджета"),
        ("كتاب", "قرأت الكِتَاب أمس", "الكِتَاب"),
        ("\u0643شت\u064a", "\u06a9شت\u06cc رفت", "\u06a9شت\u06cc"),
        ("हिन्दी", "वह हिन्दी बोलता है", "हिन्दी"),
    ]
    files = {f"{n}.md": f"Opening line.\n\n{text}" for n, (_, text, _) in enumerate(cases)}
    vault = await vault_of(files | {"decoy.md": "予定と計算 ประเทศไทย"})
    for number, (query, _, shown) in enumerate(cases):
        hit = (await vault.get("/search", q=query))["hits"][0]
        assert hit["path"] == f"{number}.md"
        assert shown in hit["snippet"]
    assert await vault.search("予算") == ["2.md"]


async def test_no_query_is_a_syntax_error(vault_of):
    vault = await vault_of({"a.md": "temp http://x a:b", "---.md": "---\nnever: closed\ntemp"})
    for query in ['"temp', "temp*", "(temp", "temp AND", "-temp", "temp~ ^", "never:temp"]:
        assert sorted(await vault.search(query)) == ["---.md", "a.md"]
    for query in ["", '"', "\\", "*", ":", 'type:"', "type:>", "q" * 1000, "\0", "[.*"]:
        assert (await vault.get("/search", q=query)).status == 200
    assert await vault.search("http://x") == await vault.search("a:b") == ["a.md"]


async def test_filters_narrow_a_search_or_list_alone(vault_of):
    vault = await vault_of(
        {
            "projects/a.md": "---\ntype: project\nstatus: active\nupdated: 2026-01-01T09:30\n"
            'client: "[[Tidal Works]]"\nrank: 10\ntags: [sea/north]\n---\nferry',
            "projects/old/b.md": "---\ntype: project\nstatus: done\nupdated: 2025-12-31\n"
            "rank: 9\nsource: call: kickoff\n---\nferry #sea",
            "orgs/c.md": "---\nkind: org\nupdated: someday\n---\nferry",
        }
    )
    expected = {
        "type:project": "ab",
        "Type:ORG": "c",
        "type:project status:active ferry": "a",
        "type:project unheard": "",
        "type:nothing ferry": "",
        'type:"" ferry': "",
        "tag:sea": "ab",
        "tag:#sea/north": "a",
        "folder:projects/": "ab",
        "folder:projects/old": "b",
        "folder:proj": "",
        'client:"tidal works"': "a",
        'source:"call: kickoff"': "b",
        "updated:>=2026-01-01": "a",
        "updated:<=2026-01-01": "ab",
        "updated:2025-12": "b",
        "rank:>9": "a",
    }
    found = {q: "".join(sorted(path[-4] for path in await vault.search(q))) for q in expected}
    assert found == expected


async def test_a_filter_finds_hits_far_down_the_ranking(server):
    loud = {f"loud/{number}.md": "ferry ferry" for number in range(100)}
    quiet = {f"quiet/{number}.md": "ferry and more" if number < 2 else "" for number in range(600)}
    vault = await server.create_vault("notes", loud | quiet, git=False)
    assert await vault.search("folder:quiet ferry") == ["quiet/0.md", "quiet/1.md"]


async def test_the_next_search_sees_each_write(vault):
    path = await vault.file("pier")
    for word, earlier in [("gulls", "terns"), ("terns", "gulls"), ("skuas", "terns")]:
        await vault.save(path, word)
        assert (await vault.search(word), await vault.search(earlier)) == ([path], [])
    (vault.root / path).unlink()

    async def is_gone():
        return not await vault.search("skuas")

    await eventually(is_gone)
