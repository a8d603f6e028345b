from prometheus_client.parser import text_string_to_metric_families

from tests.gateway.callers import bare, holder
from tests.support.server import in_process, make_settings
from verger.shared.messages.health import CheckIndexer, Health, Sample


async def busy_indexer(state, request: CheckIndexer, call) -> Health:
    samples = [Sample("verger_scans", "Scans.", "counter", {"vault": v}, 2) for v in ("a", 'b"\n')]
    return Health(["The vault diary is being indexed."], samples)


async def test_a_gateway_alone_is_alive_and_names_each_service_that_is_missing(gateway):
    assert (await bare(gateway, "GET", "/healthz"))["ok"]
    missing = (await bare(gateway, "GET", "/readyz")).refused(503, "unavailable")
    assert all(service in missing for service in ("indexer", "triage", "capture"))
    assert "indexer" in (await gateway.get("/api/vaults")).refused(503, "unavailable")


async def test_readiness_names_vaults_only_to_those_who_may_list_them(gateway):
    await gateway.bus.serve(None, [busy_indexer])
    assert "diary" in (await (await holder(gateway, "reader")).get("/readyz")).refused(
        503, "unavailable"
    )
    assert b"diary" not in (await bare(gateway, "GET", "/readyz")).body


async def test_metrics_hold_requests_by_route_and_each_service_s_samples(gateway):
    await gateway.bus.serve(None, [busy_indexer])
    for path in ("/api/vaults/a/doctor", "/api/vaults/b/doctor", "/nothing"):
        await gateway.get(path)
    families = text_string_to_metric_families((await gateway.get("/metrics")).body.decode())
    found = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert found["verger_http_requests_total", "GET /api/vaults/{vault}/doctor", "503"] == 2
    assert found["verger_http_requests_total", "unknown", "404"] == 1
    assert found["verger_scans_total", 'b"\n'] == 2
    assert found["verger_ready", "triage"] == 0


async def test_two_gateways_in_one_process_count_apart(gateway, tmp_path):
    await gateway.get("/nothing")
    async with in_process(make_settings(tmp_path / "second"), ["gateway"]) as second:
        assert b"unknown" not in (await second.get("/metrics")).body
