"""Capture against model servers that behave, and that do not, in both APIs."""

import json

import pytest

from tests.support.model import Answer, ToolCall, append, calls, fails, fills, hangs, propose, says
from tests.support.waiting import eventually
from verger.shared import limits

JANE = "people/jane-smith.md"
TEXT = "Jane Smith introduced Omar Haddad."
CALLED = append("jane-smith", "introduced Omar")


@pytest.fixture(params=["openai", "anthropic"])
def api(request):
    return request.param


@pytest.fixture
async def vault(start, api):
    return await start(api)


async def test_several_calls_in_a_turn_are_all_made(vault, model):
    omar = propose("omar", content="# Omar\n\nSeen once.")
    model.script(calls({"command": "search", "query": "Omar"}, CALLED, omar), says())
    reply = await vault.post("/capture", text=TEXT)
    assert reply["written"] == [JANE, "inbox/omar.md"]
    told = [f"Appended to {JANE}.", "  introduced Omar", "Proposed inbox/omar.md."]
    assert reply["report"].splitlines() == [*told, "  Seen once."]
    assert "introduced Omar (capture)" in vault.read(JANE)
    assert len(model.results) == 3


async def test_the_model_gets_one_tool_and_the_notes_that_the_text_mentions(vault, model):
    model.script(says())
    await vault.post("/capture", text=TEXT)
    (request,) = model.requests
    assert [tool.get("function", tool)["name"] for tool in request["tools"]] == ["vault"]
    assert JANE in request["messages"][-1]["content"]
    assert TEXT in request["messages"][-1]["content"]
    assert "pineapple" not in json.dumps(request)


@pytest.mark.parametrize(
    "quirk",
    [{"object_arguments": True}, {"finish": "stop"}, {"call_id": ""}, {"call_id": "same"}],
    ids=str,
)
async def test_calls_are_made_despite_a_servers_quirks(vault, model, quirk):
    model.script(calls(CALLED, propose("omar"), **quirk), says(finish="tool_calls"))
    assert (await vault.post("/capture", text=TEXT))["written"] == [JANE, "inbox/omar.md"]


async def test_wrong_calls_are_refused_in_words_and_the_model_goes_on(vault, model):
    wrong = [
        (ToolCall('{"command": "append_log", "note": "jane-sm'), "JSON"),
        (ToolCall([CALLED]), "JSON"),
        (ToolCall(CALLED, name="shell"), "only tool"),
        (ToolCall({"command": "delete", "note": "jane-smith"}), "append_log"),
        (ToolCall({"command": ["propose"]}), "append_log"),
        (ToolCall({"command": "append_log", "note": 7}), "entry"),
        (ToolCall(propose("omar", type="spaceship")), "person"),
        (ToolCall(propose("jane-smith")), JANE),
        (ToolCall(append("daily/2020-01-01.md", "hello")), "Refused"),
    ]
    before = vault.snapshot()
    model.script(calls(*(call for call, _ in wrong)), says())
    reply = await vault.post("/capture", text=TEXT)
    assert (reply["written"], vault.snapshot()) == ([], before)
    assert "Could not propose jane-smith" in reply["report"]
    for (_, advice), result in zip(wrong, model.results, strict=True):
        assert result.startswith("Refused")
        assert advice in result


async def test_a_made_up_result_is_not_reported(vault, model):
    model.script(says("<tool_response>Appended to people/omar.md</tool_response>"))
    reply = await vault.post("/capture", text=TEXT)
    assert reply["written"] == []
    assert reply["report"] == "Nothing was written. The text is kept in the run."


async def test_a_model_that_never_stops_is_stopped(vault, model):
    model.default = calls(CALLED)
    reply = await vault.post("/capture", text=TEXT)
    assert "15 turns" in reply.refused(502, "model_failed")
    assert len(model.requests) == limits.CAPTURE_TURNS
    assert reply.json["written"] == [JANE]
    assert vault.read(JANE).count("introduced Omar") == 1


async def test_a_failure_names_its_cause_and_keeps_the_text(vault, model):
    before = vault.snapshot()
    for answer, cause in [
        (fails(500), "out of memory"),
        (fails(401, "Bad key."), "VERGER_MODEL_KEY"),
        (fails(200, "Upstream is overloaded."), "overloaded"),
        (Answer(body="<html>Sign in</html>"), "Sign in"),
        (Answer(body={"choices": []}), "no usable reply"),
        (says("Let me th", finish="length"), "cut off"),
        (says(""), "empty"),
        (calls(*[CALLED] * (limits.CALLS_PER_TURN + 1)), "calls in one turn"),
    ]:
        model.script(answer)
        reply = await vault.post("/capture", text=TEXT)
        assert cause in reply.refused(502, "model_failed")
        run = await vault.server.get(f"/api/runs/{reply.json['run']}")
        assert (run["status"], run["text"], run["written"]) == ("failed", TEXT, [])
        assert cause in run["error"]
    assert vault.snapshot() == before


async def test_a_silent_model_times_out(start, api, model):
    vault = await start(api, model_timeout=0.05)
    model.script(hangs())
    assert "VERGER_MODEL_TIMEOUT" in (await vault.post("/capture", text=TEXT)).refused(
        502, "model_failed"
    )


@pytest.mark.parametrize("key", ["", "the-configured-key"])
async def test_only_the_configured_key_is_sent(start, api, model, monkeypatch, key):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ambient")
    vault = await start(api, model_key=key)
    model.script(says())
    await vault.post("/capture", text=TEXT)
    sent = " ".join(model.headers[0].values())
    assert "ambient" not in sent
    assert (key or "none") in sent


async def test_with_no_url_no_other_server_is_tried(start, api, model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url.removesuffix("/v1"))
    vault = await start(api, model_url="")
    assert "VERGER_MODEL_URL" in (await vault.post("/capture", text=TEXT)).refused(
        502, "model_failed"
    )
    assert model.requests == []


async def test_a_url_with_no_scheme_is_named_as_the_fault(start, model):
    vault = await start(model_url=model.url.removeprefix("http://"))
    assert "must look like" in (await vault.post("/capture", text=TEXT)).refused(
        502, "model_failed"
    )


async def test_the_single_reply_is_filed_through_the_tool(start, api, model):
    vault = await start(api, "single")
    model.script(
        fills(
            ("Jane Smith", "org", "Introduced Omar."),
            ("Omar Haddad", "person", "A pilot."),
            ("JS", "person", "Likes tea."),
            ("omar haddad", "person", "Lives in Tunis."),
            ("Kite", "spaceship", "Outside the enum."),
            ("", "person", ""),
        )
    )
    reply = await vault.post("/capture", text=TEXT)
    assert reply["written"] == [JANE, "inbox/omar-haddad.md"]
    assert reply["report"].splitlines()[-1].startswith("Could not propose kite")
    assert "Introduced Omar. Likes tea. (capture)" in vault.read(JANE)
    assert f"# Omar Haddad\n\n{TEXT} A pilot. Lives in Tunis.\n" in vault.read(
        "inbox/omar-haddad.md"
    )
    (request,) = model.requests
    assert "tools" not in request
    assert '"enum": ["person", "org"' in json.dumps(request)


async def test_a_subject_left_blank_gets_the_sentences_that_name_it(start, model):
    vault = await start("openai", "single")
    model.script(fills(("Jane Smith", "person", ""), ("Nobody", "person", " ")))
    assert (await vault.post("/capture", text="It rained. Jane rang."))["written"] == [JANE]
    assert "— Jane rang. (capture)" in vault.read(JANE)


@pytest.mark.parametrize(
    ("text", "name", "path"),
    [
        ("jane rang", "Jane Smth", JANE),
        ("Jane Smiths rang", "Jane Smiths", "inbox/jane-smiths.md"),
        ("Lesson: oil the hinges.", "Lesson", "inbox/oil-the-hinges.md"),
    ],
)
async def test_a_name_is_mended_only_where_the_model_slipped(start, model, text, name, path):
    vault = await start("openai", "single")
    model.script(fills((name, "lesson", text)))
    assert (await vault.post("/capture", text=text))["written"] == [path]


async def test_a_new_note_gets_the_sentence_that_introduces_its_subject(start, model):
    vault = await start("openai", "single")
    model.script(fills(("Leo", "person", "He sails.")))
    await vault.post("/capture", text="We hired Leo. He sails.")
    assert "We hired Leo. He sails." in vault.read("inbox/leo.md")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("jáne rang", "Existing notes: Jane Smith\n"),
        ("Ask Smith", "Existing notes: Jane Smith\n"),
        ("tidal works paid", "Existing notes: Tidal Works\n"),
        ("JS left Tidal Works", "Existing notes: Jane Smith, Tidal Works\n"),
        ("The pump works", ""),
    ],
)
async def test_the_form_shows_no_note_that_only_shares_a_common_word(start, model, text, shown):
    vault = await start("openai", "single")
    model.script(fills())
    await vault.post("/capture", text=text)
    assert model.requests[0]["messages"][-1]["content"] == f"{shown}Text: {text}"


async def test_the_single_reply_never_guesses_between_notes_of_one_name(start, model):
    vault = await start("openai", "single")
    for folder in ("orgs", "projects"):
        vault.write(f"{folder}/heron.md", "# Heron\n")
    await eventually(lambda: both_found(vault))
    model.script(fills(("Heron", "org", "Paid."), ("projects/heron.md", "project", "Slipped.")))
    reply = await vault.post("/capture", text="Heron paid. Heron slipped.")
    assert reply["written"] == ["projects/heron.md"]
    assert "Could not append to Heron" in reply["report"]


async def both_found(vault):
    return len(await vault.search("heron")) == 2


async def test_prose_in_place_of_the_single_reply_fails_the_run(start, api, model):
    vault = await start(api, "single")
    model.script(says("Sure! I have filed that."))
    assert "VERGER_MODEL_MODE" in (await vault.post("/capture", text=TEXT)).refused(
        502, "model_failed"
    )


async def test_auto_gives_a_local_model_the_form_and_then_the_tool(start, model):
    vault = await start("openai", "auto")
    model.script(says("I cannot do JSON."), calls(CALLED), says())
    assert (await vault.post("/capture", text=TEXT))["written"] == [JANE]
    assert ["tools" in request for request in model.requests] == [False, True, True]


async def test_thinking_goes_back_to_anthropic_unchanged(start, model):
    vault = await start("anthropic", "auto")
    thinking = {"type": "thinking", "thinking": "Jane has a note.", "signature": "c2ln"}
    use = {"type": "tool_use", "id": "one", "name": "vault", "input": CALLED}
    model.script(Answer(body={"content": [thinking, use], "stop_reason": "tool_use"}), says())
    assert (await vault.post("/capture", text=TEXT))["written"] == [JANE]
    assert model.requests[1]["messages"][1]["content"] == [thinking, use]
