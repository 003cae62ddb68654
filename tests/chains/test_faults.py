import threading
import time
from email.utils import formatdate

import pytest
from scripted_server import DROP, Answer, Fault, ScriptedServer, by_keyword

from threeq.chains import Control, LLMReader, open_llm
from threeq.core import InputError, ModelError, Query

TEXTS = [Query(f"Good thing {n}.") for n in range(10)]


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The back-off's waits, recorded instead of slept."""
    asked = []
    monkeypatch.setattr(Control, "sleep", lambda control, seconds: asked.append(seconds))
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE", "THREEQ_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    return asked


def reader(server, method="3q", **options):
    return LLMReader(open_llm("scripted", server.url, **options), method)


@pytest.mark.parametrize(
    "fault",
    [Fault(429), Fault(503), DROP, Fault(500), Answer("Negative", "abort")],
)
def test_a_passing_fault_is_retried_with_back_off(fault, waits):
    with ScriptedServer(lambda call: fault if call.number <= 6 else by_keyword(call)) as server:
        result = reader(server).invoke(TEXTS[0])
    assert (result.polarity, result.usage.calls, len(server.calls)) == ("positive", 3, 9)
    assert len(waits) == 6 and waits == sorted(waits) and sum(waits) > 20


def test_calls_that_overflow_a_shared_context_are_retried_apart(monkeypatch):
    together = threading.Barrier(4, timeout=30)
    monkeypatch.setattr(Control, "sleep", lambda *_: together.wait())  # until all four have failed

    def like_llama_cpp(call):
        if call.number <= 4:
            together.wait()
            server.most_in_flight = 0
            return Fault(500, "Context size has been exceeded.")
        return "neutral"

    with ScriptedServer(like_llama_cpp, delay=0.05) as server:
        results = reader(server, "direct").batch(TEXTS[:4])
    assert [result.polarity for result in results] == ["neutral"] * 4
    assert server.most_in_flight == 1


def test_one_failed_call_costs_one_more_call():
    with ScriptedServer(lambda call: Fault(503) if call.number == 7 else by_keyword(call)) as server:
        results = reader(server).batch(TEXTS)
    assert [result.polarity for result in results] == ["positive"] * 10
    assert len(server.calls) == 31


@pytest.mark.parametrize(
    "headers",
    [
        lambda: {"retry-after": "300"},
        lambda: {"retry-after-ms": "300000"},
        lambda: {"retry-after": formatdate(time.time() + 300, usegmt=True)},
    ],
)
def test_retry_after_is_obeyed(headers, waits):
    slow_down = Fault(429, headers=headers())
    with ScriptedServer(lambda call: slow_down if call.number == 1 else "neutral") as server:
        reader(server).invoke(TEXTS[0])
    assert waits == [pytest.approx(300, abs=100)]


def test_a_call_that_hangs_times_out_and_is_retried():
    released = threading.Event()

    def script(call):
        if call.number == 1:
            released.wait(30)
            return "negative"
        return "neutral"

    with ScriptedServer(script) as server:
        assert reader(server, "direct", timeout=0.5).invoke(TEXTS[0]).polarity == "neutral"
        released.set()


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (Fault(401, "Incorrect key"), "Set THREEQ_API_KEY"),
        (Fault(400, "API key not valid. Please pass a valid API key"), "Set THREEQ_API_KEY"),
        (Fault(404, "The model `scripted` does not exist"), "Check --model"),
        (Fault(400, "model 'scripted' not found"), "Check --model"),
        (Fault(429, "You exceeded your quota", "insufficient_quota"), "Add credit"),
        (Fault(429, "Limit reached", "project_spend_limit_exceeded"), "raise the limit"),
        (Fault(429, "Requests per day", headers={"retry-after": "7200"}), "wait of 120 minutes"),
        (Fault(307, headers={"location": "/elsewhere"}), "final address"),
    ],
)
def test_a_final_fault_stops_the_run_at_once(fault, advice, waits):
    with ScriptedServer(lambda call: fault) as server, pytest.raises(ModelError, match=advice) as stop:
        reader(server, concurrency=2).batch(TEXTS)
    assert len(server.calls) <= 2 and not waits and "\n" not in str(stop.value)


def test_a_server_that_is_down_at_the_start_stops_the_run_at_once(waits):
    with ScriptedServer() as server:
        pass
    with pytest.raises(ModelError, match=r"cannot reach http://127.0.0.1.*Start the server"):
        reader(server).batch(TEXTS)
    assert not waits


def test_a_server_that_goes_down_stops_the_run_after_its_attempts(waits):
    with ScriptedServer() as server:
        chain = reader(server, concurrency=1)
        chain.invoke(TEXTS[0])
    with pytest.raises(ModelError, match="failed 7 times in a row"):
        chain.batch(TEXTS)
    assert len(waits) == 6


def test_a_server_that_only_fails_stops_the_run():
    with ScriptedServer(lambda call: Fault(503)) as server, pytest.raises(ModelError, match="HTTP 503"):
        reader(server, concurrency=1).batch(TEXTS)
    assert len(server.calls) == 8


@pytest.mark.parametrize("fault", [Fault(400), Fault(500), DROP])
@pytest.mark.parametrize("concurrency", [1, 4])
def test_bad_rows_fail_alone(fault, concurrency):
    queries = [Query("Poison 1."), Query("Poison 2."), *TEXTS[:3], Query("Poison 3.")]
    with ScriptedServer(lambda call: fault if "Poison" in call.text else by_keyword(call)) as server:
        results = reader(server, "direct", concurrency=concurrency).batch(queries)
    assert [result.failed for result in results] == [True, True, False, False, False, True]


def test_a_server_that_rejects_every_text_stops_the_run():
    queries = [Query(f"Thing {n}.") for n in range(100)]
    with ScriptedServer(lambda call: Fault(400, "no chat template")) as server:
        with pytest.raises(ModelError, match=r"rejects every text .*no chat template"):
            reader(server, concurrency=1).batch(queries)
        assert len(server.calls) == 21


def test_many_bad_rows_in_a_row_still_fail_alone():
    queries = [*(Query(f"Poison {n}.") for n in range(25)), TEXTS[0]]
    with ScriptedServer(lambda call: Fault(400) if "Poison" in call.text else "neutral") as server:
        results = reader(server, "direct", concurrency=1).batch(queries)
    assert [result.failed for result in results] == [True] * 25 + [False]


def test_closing_the_run_does_not_wait_for_calls_in_flight_and_starts_no_more():
    released = threading.Event()

    def script(call):
        if call.text != TEXTS[0].text:
            released.wait(30)
        return "neutral"

    with ScriptedServer(script) as server:
        results = reader(server, "direct", concurrency=3).analyze_all(TEXTS)
        next(results)
        results.close()
        assert len(server.calls) <= 4
        released.set()
        time.sleep(0.3)
    assert len(server.calls) <= 4


def test_other_servers_get_their_own_key_and_nothing_of_openais(monkeypatch):
    for variable in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{variable}", "meant-for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Own: meant-for-openai\nAuthorization: meant-for-openai")
    with ScriptedServer() as server:
        reader(server, "direct").invoke(TEXTS[0])
        monkeypatch.setenv("THREEQ_API_KEY", "our-own-key\n")
        reader(server, "direct").invoke(TEXTS[0])
    assert [call.headers.get("authorization") for call in server.calls] == [None, "Bearer our-own-key"]
    assert "meant-for-openai" not in str(server.calls)


def test_openai_gets_its_key_and_its_own_dialect(monkeypatch):
    monkeypatch.setenv("THREEQ_API_KEY", "our-own-key")
    with ScriptedServer(lambda call: "Hm.") as server:
        monkeypatch.setattr("threeq.chains.llm.names.OPENAI_URL", server.url)
        with pytest.raises(InputError, match="Set OPENAI_API_KEY"):
            open_llm("openai:some-gpt")
        monkeypatch.setenv("OPENAI_API_KEY", "meant-for-openai")
        LLMReader(open_llm("openai:some-gpt"), "direct").invoke(TEXTS[0])
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        with pytest.raises(InputError, match="not OpenAI's"):
            open_llm("openai:some-gpt")
    follow_up = server.calls[1]
    assert follow_up.headers["authorization"] == "Bearer meant-for-openai"
    options = {"stream", "temperature", "max_completion_tokens", "response_format"}
    assert follow_up.body.keys() == {"model", "messages", *options}


def test_an_openai_model_without_structured_output_is_followed_up_in_words(monkeypatch):
    def script(call):
        if "response_format" in call.body:
            return Fault(400, "Invalid parameter: 'response_format'")
        return "neutral" if "one word" in call.question else "Hm."

    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-openai")
    with ScriptedServer(script) as server:
        monkeypatch.setattr("threeq.chains.llm.names.OPENAI_URL", server.url)
        assert LLMReader(open_llm("openai:some-gpt"), "direct").invoke(TEXTS[0]).polarity == "neutral"


def test_a_key_that_the_server_echoes_is_not_shown(monkeypatch):
    monkeypatch.setenv("THREEQ_API_KEY", "our-own-key")
    with ScriptedServer(lambda call: Fault(401, "our-own-key?")) as server, pytest.raises(ModelError) as stop:
        reader(server).invoke(TEXTS[0])
    assert "our-own-key" not in str(stop.value)


def test_a_local_server_is_not_called_through_a_proxy(monkeypatch):
    with ScriptedServer() as proxy, ScriptedServer() as server:
        for variable in ("http_proxy", "OPENAI_PROXY"):
            monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        reader(server).invoke(TEXTS[0])
    assert (len(proxy.calls), len(server.calls)) == (0, 3)


def test_the_address_that_vllm_announces_counts_as_local():
    assert not open_llm("any", "http://0.0.0.0:8000/v1").endpoint.chat.http_client.trust_env


def test_any_name_gets_chat_completions_with_the_options_spelled_for_every_server():
    with ScriptedServer() as server:
        LLMReader(open_llm("gpt-5-codex", server.url, max_tokens=9, seed=4), "direct").invoke(TEXTS[0])
    [call] = server.calls
    assert call.path == "/v1/chat/completions"
    assert (call.body["temperature"], call.body["max_tokens"], call.body["seed"]) == (0, 9, 4)


def test_defaults_that_a_model_rejects_are_dropped_but_the_users_choice_is_not():
    def fussy(call):
        for name in ("temperature", "max_tokens", "structured_outputs"):
            if name in call.body:
                return Fault(400, f"Unsupported parameter: '{name}'")
        return "neutral" if "one word" in call.question else "Hm."

    with ScriptedServer(fussy) as server:
        results = reader(server, "direct", concurrency=1).batch(TEXTS[:2])
        assert [result.polarity for result in results] == ["neutral"] * 2
        assert (len(server.calls), server.calls[-1].body["max_completion_tokens"]) == (4 + 3, 512)
        with pytest.raises(ModelError, match="rejects this --temperature"):
            reader(server, temperature=0.5).invoke(TEXTS[0])


def test_the_journal_serves_only_the_very_same_call():
    journal = {}
    with ScriptedServer() as server:
        first = reader(server, journal=journal).invoke(TEXTS[0])
        again = reader(server, journal=journal).invoke(TEXTS[0])
        assert (again.model_dump(), again.usage.calls, len(server.calls)) == (first.model_dump(), 0, 3)
        assert reader(server, journal=journal, max_tokens=99).invoke(TEXTS[0]).usage.calls == 3


@pytest.mark.parametrize(
    "text", ["The temperature", "This model does not exist", "Invalid API key", "insufficient_quota"]
)
def test_a_complaint_that_quotes_a_text_changes_no_option_and_stops_no_run(text):
    queries = [TEXTS[0], Query(f"{text}, poison."), TEXTS[1]]
    with ScriptedServer(lambda call: Fault(400, call.text) if "poison" in call.text else "neutral") as server:
        results = reader(server, "direct", concurrency=1).batch(queries)
    assert [result.failed for result in results] == [False, True, False]
    assert [call.body["temperature"] for call in server.calls] == [0] * 3
