"""What counts as a secret in a URL, a parameter and a message."""

import pytest

from arithmeval.core.credentials import fault_of_param, holds_secret, shown_url
from arithmeval.core.secrets import hide_in_message

KEY = "plain/words+only"


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:11434/v1",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "https://mine.example/openai/deployments/gpt-4o-mini-2024-07-18",
        "https://mine.example/serving-endpoints/Llama-3.3-70B-Instruct/v1alpha1",
    ],
)
def test_an_ordinary_url_is_shown_whole(url):
    assert (holds_secret(url), shown_url(url)) == (False, url)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://me:hunter2@h/v1/", "http://h/v1"),
        ("http://h/v1?code=hunter2", "http://h/v1"),
        ("http://h/sk-abc-def/v1", "http://h/REDACTED/v1"),
        ("http://h/plain%2Fwords%2Bonly/v1", "http://h/REDACTED/v1"),
        ("http://h/token/open-sesame/v1", "http://h/token/REDACTED/v1"),
        ("http://h/v1/3f2b8c1e-0d4a-4b7e-9a55-1c2d3e4f5a6b", "http://h/v1/REDACTED"),
    ],
)
def test_a_secret_in_a_url(url, shown):
    assert (holds_secret(url), shown_url(url)) == (True, shown)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("api_key", "hunter2"),
        ("extra_headers.X-Api-Key", "hunter2"),
        ("auth.user", "hunter2"),
        ("provider", {"routes": [{"accessToken": "hunter2"}]}),
        ("metadata.note", f"hunter2 {KEY}"),
        ("user", "sk-hunter2hunter2"),
        ("headers", ["Bearer hunter2"]),
        ("api_base", "https://me:hunter2@h/v1"),
    ],
)
def test_a_secret_parameter_is_refused_unquoted(path, value):
    fault = fault_of_param(path.split("."), value)
    assert "OPENAI_API_KEY" in fault
    assert "hunter2" not in fault


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("max_tokens", 256),
        ("thinking.budget_tokens", 1024),
        ("prompt_cache_key", "nightly"),
        ("stop_token_ids", [2]),
        ("chat_template_kwargs", {"eos_token": "</s>"}),
        ("user", "risk-assessment"),
        ("api_key", None),
    ],
)
def test_an_ordinary_parameter(path, value):
    assert fault_of_param(path.split("."), value) is None


@pytest.mark.parametrize(
    "spelling",
    [KEY, r"plain\/words+only", "plain%2Fwords%2Bonly", "sk-proj-****abcd", "in-the-url"],
)
def test_a_key_is_hidden_however_it_is_spelt(monkeypatch, spelling):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1?code=in-the-url")
    assert hide_in_message(f"Refused {spelling} today") == "Refused [redacted] today"


def test_a_placeholder_key_garbles_no_word(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    assert hide_in_message("Run pytest") == "Run pytest"
