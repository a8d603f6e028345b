"""A model server that follows a script, in OpenAI's two APIs and in Anthropic's.

async with scripted_model() as model:
    settings = make_settings(folder, **model.settings())
    model.script(calls(append("jane-smith", "called")), says("Filed."))
"""

import asyncio
import json
from collections import deque
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.test_utils import TestServer


@dataclass
class ToolCall:
    arguments: object
    """A string is sent as it is, so it can be broken JSON."""
    name: str = "vault"


@dataclass
class Answer:
    text: str | None = None
    calls: list[ToolCall] = field(default_factory=list)
    finish: str | None = None
    """`stop`, `tool_calls` or `length`, if not the one that fits."""
    object_arguments: bool = False
    call_id: str | None = None
    """One id for every call."""
    status: int = 200
    body: object = None
    """Sent in place of a completion."""
    after: asyncio.Event | None = None


def append(note, entry):
    return {"command": "append_log", "note": note, "entry": entry}


def propose(name, type="person", content="Seen once."):
    return {"command": "propose", "name": name, "type": type, "content": content}


def says(text="Filed.", **more):
    return Answer(text=text, **more)


def calls(*made, **more):
    return Answer(calls=[c if isinstance(c, ToolCall) else ToolCall(c) for c in made], **more)


def fills(*subjects):
    """The single constrained reply. Each subject is a name, a type and a text."""
    notes = [{"name": name, "type": type, "text": text} for name, type, text in subjects]
    return says(json.dumps({"notes": notes}))


def fails(status=500, message="The model ran out of memory."):
    return Answer(status=status, body={"error": {"type": "api_error", "message": message}})


def hangs():
    return Answer(after=asyncio.Event())


class ScriptedModel:
    def __init__(self):
        self.url = None
        self.requests, self.headers = [], []
        self.default = fails(message="The script has run out.")
        """The answer once the script is over."""
        self.rule = lambda route, body: None
        """Gives the message with which a provider would refuse a request, if it would."""
        self._script = deque()

    def settings(self, api="openai", mode="tools"):
        return {"model": "scripted", "model_url": self.url, "model_api": api, "model_mode": mode}

    def script(self, *answers):
        self._script.extend(answers)

    @property
    def results(self):
        """The tool results in the latest request."""
        messages = self.requests[-1]["messages"]
        results = [message["content"] for message in messages if message["role"] == "tool"]
        return results + [block["content"] for block in _blocks(messages, "tool_result")]

    async def answer(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        if refusal := self.rule(request.path, body):
            answer = fails(400, refusal)
        else:
            answer = self._script.popleft() if self._script else self.default
        if fault := _fault(body.get("messages", [])):
            answer = fails(message=fault)
        if answer.after:
            await answer.after.wait()
        render = _message if request.path.endswith("/messages") else _completion
        reply = render(answer, len(self.requests)) if answer.body is None else answer.body
        text = reply if isinstance(reply, str) else json.dumps(reply)
        # Without the header, the SDKs would retry a failure and use up the script.
        headers = {"x-should-retry": "false", "Content-Type": "application/json"}
        return web.Response(text=text, status=answer.status, headers=headers)


@asynccontextmanager
async def scripted_model():
    model = ScriptedModel()
    app = web.Application()
    app.router.add_post("/v1/chat/completions", model.answer)
    app.router.add_post("/v1/responses", model.answer)
    app.router.add_post("/v1/messages", model.answer)
    async with TestServer(app) as server:
        model.url = str(server.make_url("/v1"))
        yield model


def _fault(messages):
    """What a real server would refuse in this conversation."""
    made = [call for message in messages for call in message.get("tool_calls", ())]
    uses = _blocks(messages, "tool_use")
    ids = [call["id"] for call in made + uses]
    answered = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    answered += [block["tool_use_id"] for block in _blocks(messages, "tool_result")]
    if ids != answered or len(set(ids)) < len(ids) or not all(ids):
        return "Each call needs an id of its own, and one result."
    if any(m["role"] == "assistant" for m in messages[-1:]):
        return "The conversation must not end with the assistant."
    try:
        arguments = [json.loads(call["function"]["arguments"]) for call in made]
    except (TypeError, ValueError):
        return "Arguments must be JSON in a string."
    if not all(isinstance(each, dict) for each in arguments + [use["input"] for use in uses]):
        return "Arguments must be an object."
    return None


def _blocks(messages, type):
    lists = (m["content"] for m in messages if isinstance(m.get("content"), list))
    return [block for blocks in lists for block in blocks if block["type"] == type]


def _ids(answer, turn):
    for position, call in enumerate(answer.calls):
        yield (f"id_{turn}_{position}" if answer.call_id is None else answer.call_id), call


def _finish(answer):
    return answer.finish or ("tool_calls" if answer.calls else "stop")


def _completion(answer, turn):
    message = {"role": "assistant", "content": answer.text}
    for id, call in _ids(answer, turn):
        as_is = answer.object_arguments or isinstance(call.arguments, str)
        arguments = call.arguments if as_is else json.dumps(call.arguments)
        function = {"name": call.name, "arguments": arguments}
        made = {"id": id, "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(made)
    choice = {"index": 0, "message": message, "finish_reason": _finish(answer)}
    return {"id": f"reply_{turn}", "object": "chat.completion", "choices": [choice]}


def _message(answer, turn):
    content = [{"type": "text", "text": answer.text}] if answer.text else []
    for id, call in _ids(answer, turn):
        content.append({"type": "tool_use", "id": id, "name": call.name, "input": call.arguments})
    reasons = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens"}
    reason = reasons[_finish(answer)]
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": reason}
