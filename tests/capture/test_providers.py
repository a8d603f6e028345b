"""What each provider demands, enforced by a scripted server."""

import json

import pytest

from tests.support.model import Answer, append, calls, fails, says

JANE = "people/jane-smith.md"
TEXT = "Jane Smith introduced Omar Haddad."
CALLED = append("jane-smith", "introduced Omar")
FUNCTION = {"name": "vault", "arguments": json.dumps(CALLED, indent=1)}
CALL = {"id": "aB3dE6gH9", "type": "function", "function": FUNCTION}
SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "Jane has a note."}]}
TURNS = {
    "gemini": {"tool_calls": [CALL | SIGNED]},
    "deepseek": {"content": "", "reasoning_content": "Jane has a note.", "tool_calls": [CALL]},
    "deepseek, not thinking": {"content": None, "reasoning_content": "", "tool_calls": [CALL]},
    "mistral": {"content": [THOUGHT, {"type": "text", "text": "On it."}], "tool_calls": [CALL]},
}
USE_RESPONSES = "Function tools are not supported in /v1/chat/completions. Use /v1/responses."


def completion(message, finish="stop", **more):
    return Answer(body={"choices": [{"message": message, "finish_reason": finish}], **more})


def response(*output, **more):
    return Answer(body={"output": output, "error": None, "incomplete_details": None} | more)


def only_as_sent(turn):
    def rule(route, body):
        sent_back = [message for message in body["messages"] if message["role"] == "assistant"]
        return None if sent_back in ([], [turn]) else "The turn was changed."

    return rule


def like_openai(route, body):
    if "tools" in body and route.endswith("/chat/completions"):
        return USE_RESPONSES
    refused = (name for name in ("max_tokens", "temperature") if name in body)
    return next((f"Unsupported parameter: '{name}'." for name in refused), None)


@pytest.mark.parametrize("provider", TURNS)
async def test_a_turn_goes_back_as_it_came_even_after_a_retry(vault, model, provider):
    turn = {"role": "assistant"} | TURNS[provider]
    model.rule = only_as_sent(turn)
    done = completion({"role": "assistant", "content": [THOUGHT, {"type": "text", "text": "Ok."}]})
    model.script(completion(turn), fails(), done)
    run = (await vault.post("/capture", text=TEXT)).json["run"]
    assert (await vault.server.post(f"/api/runs/{run}/retry"))["written"] == [JANE]
    assert model.requests[-1]["messages"][2] == turn


async def test_openai_gets_its_tools_and_its_reasoning_through_the_responses_api(vault, model):
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"}
    call = {"type": "function_call", "id": "fc_1", "call_id": "call_1"} | FUNCTION
    said = {"type": "message", "content": [{"type": "output_text", "text": "Filed."}]}
    model.rule = like_openai
    model.script(response(reasoning, call), response(said))
    assert (await vault.post("/capture", text=TEXT))["written"] == [JANE]
    _, first, second = model.requests
    assert (first["store"], first["tools"][0]["name"]) == (False, "vault")
    assert second["input"][1:3] == [reasoning, call]
    assert second["input"][3]["call_id"] == "call_1"
    for answer, cause in [
        (response(call, incomplete_details={"reason": "max_output_tokens"}), "cut off"),
        (response(error={"message": "The server had an error."}), "had an error"),
        (response({"type": "message", "content": [{"type": "refusal"}]}), "declined"),
    ]:
        model.script(answer)
        assert cause in (await vault.post("/capture", text=TEXT)).refused(502, "model_failed")


async def test_an_option_that_a_server_refuses_is_left_out_from_then_on(start, model):
    vault = await start("openai", "single")
    model.rule = like_openai
    model.default = says('{"notes": []}')
    for _ in range(2):
        assert (await vault.post("/capture", text=TEXT)).status == 200
    assert ["temperature" in request for request in model.requests] == [True, True, False, False]


async def test_anthropic_gets_its_blocks_back_in_their_order(start, model):
    vault = await start("anthropic")
    blocks = [
        {"type": "text", "text": "Jane first."},
        {"type": "thinking", "thinking": "She has a note.", "signature": "c2ln"},
        {"type": "tool_use", "id": "one", "name": "vault", "input": CALLED},
        {"type": "redacted_thinking", "data": "c2ln"},
        {"type": "tool_use", "id": "two", "name": "vault", "input": {"command": "links"}},
    ]
    model.rule = only_as_sent({"role": "assistant", "content": blocks})
    model.script(Answer(body={"content": blocks, "stop_reason": "tool_use"}), says())
    assert (await vault.post("/capture", text=TEXT))["written"] == [JANE]


async def test_anthropics_full_context_fails_the_run_and_makes_no_call(start, model):
    vault = await start("anthropic")
    use = {"type": "tool_use", "id": "one", "name": "vault", "input": CALLED}
    model.script(Answer(body={"content": [use], "stop_reason": "model_context_window_exceeded"}))
    reply = await vault.post("/capture", text=TEXT)
    assert "context" in reply.refused(502, "model_failed")
    assert reply.json["written"] == []


async def test_ollama_is_asked_not_to_think_and_a_cut_prompt_fails_the_run(start, model):
    vault = await start("openai", "auto")
    answer = json.dumps({"notes": [{"name": "Jane Smith", "type": "person", "text": TEXT}]})
    model.script(says("<think>Perhaps {notes}?</think>" + answer))
    assert (await vault.post("/capture", text=TEXT))["written"] == [JANE]
    assert model.requests[0]["reasoning_effort"] == "none"
    assert model.requests[0]["temperature"] > 0
    model.script(completion({"content": answer}, usage={"prompt_tokens": 4096}))
    reply = await vault.post("/capture", text=f"{TEXT} " * 800)
    assert "OLLAMA_CONTEXT_LENGTH" in reply.refused(502, "model_failed")


async def test_a_run_begun_by_one_provider_is_finished_by_another(vault, model):
    model.script(calls(CALLED), fails())
    run = (await vault.post("/capture", text=TEXT)).json["run"]
    model.rule = like_openai
    model.script(response())
    assert (await vault.server.post(f"/api/runs/{run}/retry"))["written"] == [JANE]
    assert [item.get("type") for item in model.requests[-1]["input"][1:]] == [
        "function_call",
        "function_call_output",
    ]
