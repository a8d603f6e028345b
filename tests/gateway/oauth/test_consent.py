from tests.gateway.callers import bare, sign_in
from tests.gateway.oauth.flow import REDIRECT, Flow, oauth_error, returned


async def test_the_question_names_the_client_the_redirect_and_the_vault(server, flow):
    asked = await server.get("/api/oauth/consent", query=flow.query())
    assert [asked["client"], asked["redirectUri"], asked["vault"]] == [
        "Harbour Chat",
        REDIRECT,
        "notes",
    ]
    page = await bare(server, "GET", f"/oauth/authorize?{flow.query()}")
    assert page.status == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


async def test_each_answer_returns_the_state_and_the_issuer(server, flow):
    common = {"from": "verger", "state": "a&b c", "iss": server.url}
    assert returned(await flow.answer("deny")) == common | {"error": "access_denied"}
    allowed = returned(await flow.answer("read"))
    assert allowed == common | {"code": allowed["code"]}


async def test_a_bad_request_is_shown_and_never_redirected(server, flow):
    for change, error in (
        ({"redirect_uri": "https://elsewhere.example/callback"}, "invalid_request"),
        ({"redirect_uri": f"{REDIRECT}&more"}, "invalid_request"),
        ({"client_id": "<script>"}, "invalid_client"),
        ({"client_id": "http://127.0.0.1/client.json"}, "invalid_client"),
        ({"code_challenge": "", "code_challenge_method": ""}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": ""}, "invalid_request"),
        ({"response_type": "<script>"}, "unsupported_response_type"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": ""}, "invalid_target"),
        ({"resource": "https://elsewhere.example/api/vaults/notes/mcp"}, "invalid_target"),
        ({"resource": f"{flow.vault.url}/note"}, "invalid_target"),
    ):
        page = await bare(server, "GET", f"/oauth/authorize?{flow.query(**change)}")
        assert (page.status, error.encode() in page.body) == (400, True), change
        assert b"<script>" not in page.body
        assert oauth_error(await flow.answer(**change)) == error
    twice = await bare(server, "GET", f"/oauth/authorize?{flow.query()}&redirect_uri=x")
    assert twice.status == 400


async def test_a_forged_consent_is_refused(server, flow):
    browser = await sign_in(server, token=server.token)
    (await flow.answer(headers={"Origin": server.url})).refused(401, "unauthorized")
    for elsewhere in ({"Origin": "https://chat.example"}, {"Sec-Fetch-Site": "same-site"}):
        (await flow.answer(headers=browser | elsewhere)).refused(403, "forbidden")
    assert "code" in returned(await flow.answer(headers=browser | {"Origin": server.url}))


async def test_only_someone_who_may_write_to_the_vault_can_grant(server, flow):
    other = await server.create_vault("other", git=False)
    grant = flow.agent(await flow.tokens())
    refused = [await flow.vault.as_role(role) for role in ("reader", "agent")]
    for caller in (*refused, grant, await other.as_role("editor", "outsider")):
        (await flow.answer("read", caller.token)).refused(403, "forbidden")
    assert await flow.works(await flow.tokens("read", (await flow.vault.as_role("editor")).token))


async def test_only_a_loopback_redirect_may_change_its_port(flow):
    local = await Flow.start(flow.vault, redirect_uris=["http://127.0.0.1:3000/back", REDIRECT])
    for uri, allowed in (
        ("http://127.0.0.1:49152/back", True),
        ("http://127.0.0.1/back", True),
        ("http://127.0.0.1:49152/other", False),
        ("http://127.0.0.1:80@elsewhere.example/back", False),
        (REDIRECT.replace("example", "example:8443"), False),
    ):
        assert (await local.answer(redirect_uri=uri)).status == (200 if allowed else 400), uri
