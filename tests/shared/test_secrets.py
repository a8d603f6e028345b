import json

import pytest

from verger.shared.secrets import keep_secret, redact

SECRET = "A1b2C3d4E5f6G7h8I9j0"


@pytest.mark.parametrize(
    "text",
    [
        f"vgr_{SECRET}",
        f"key\nsk-{SECRET}",
        f"ghp_{SECRET}",
        f"Authorization: Bearer {SECRET}",
        f"https://me:{SECRET}@example.com/notes.git",
        f"eyJ{SECRET}.{SECRET}.{SECRET}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}\n-----END RSA PRIVATE KEY-----",
    ],
)
@pytest.mark.parametrize("render", [str, json.dumps])
def test_a_secret_is_redacted_as_text_and_as_json(text, render):
    assert SECRET not in redact(render(text))


@pytest.mark.parametrize(
    "text", ["projects/risk-assessment-of-the-ferry.md", "https://example.com/@jane", "a@b.org"]
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_a_configured_secret_is_redacted_whatever_its_shape():
    keep_secret("correct horse battery")
    assert redact("sent correct horse battery.") == "sent [redacted]."
