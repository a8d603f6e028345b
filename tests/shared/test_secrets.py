import json

import pytest

from verger.shared.secrets import find_key, keep_secret, redact

SECRET = "A1b2C3d4E5f6G7h8I9j0"


@pytest.mark.parametrize(
    "text",
    [
        f"vgr_{SECRET}",
        f"key\nsk-{SECRET}",
        f"ghp_{SECRET}",
        f"sk_live_{SECRET}",
        f"-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n{SECRET}",
        f"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n{SECRET}",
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


@pytest.mark.parametrize(
    "text",
    [
        "sk-" + "T3BlbkFJ" * 6,
        "key=sk-proj-" + "Ab1dEf2hIj3_" * 4,
        "github_pat_11ABCDEFG0" + "a1" * 20,
        "xoxb-123456789012-1234567890123-AbCdEfGhIj1KlMnOpQrStUvW",
        "AIza" + "SyD4-bQ7xLm2PqR9tUv_" * 2,
        "sk_live_" + "4eC39HqLyj" * 3,
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.c2lnbmF0dXJl",
        "-----BEGIN RSA PRIVATE KEY----- MIIEowIBAAKCAQEAx4UbaDzY5xjW",
    ],
)
def test_a_well_formed_key_is_found(text):
    assert find_key(f"The key is {text}.")


@pytest.mark.parametrize(
    "text",
    [
        "sk-learn-pipeline-for-the-model",
        "hf_hub_download_with_a_local_cache",
        "hf_Llama3-8B-Instruct-model-v2",
        "task-force-for-internationalization-2031",
        "commit 4a5b6c7d8e9f0a1b2c3d4e5f6a7b8c9d0e1f2a3b",
        "the file starts with -----BEGIN PRIVATE KEY----- and is kept in the safe",
    ],
)
def test_words_that_start_like_a_key_are_none(text):
    assert find_key(text) is None
