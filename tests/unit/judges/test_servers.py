"""What real servers are documented to do, and the ways that they fail, each as a mock."""

import threading
import time
from collections import Counter

import pytest

from fewmark_shared.judging import MarkPrompt
from fewmark_shared.judging.settings import JudgeSettings
from fewmark_worker.judges import JudgeError
from fewmark_worker.judges.server import Server
from tests.support.judges import MockJudge, Response, completion, refusal

PROMPTS = [MarkPrompt("Why?", "", ("Because.",), 2, 1, f"answer {n}") for n in range(12)]
KEY = "sk-very-secret"


def replies(judge, prompts=PROMPTS, key=KEY, **settings):
    server = Server(JudgeSettings(model="m", url=judge.url, **settings), key)
    return {prompt: reply for some in server.ask(prompts) for prompt, reply in some.items()}


def marks(judge, **settings):
    found = replies(judge, **settings)
    return Counter(read and read.mark for read in (p.read(found[p] or "") for p in PROMPTS))


def refusing(*fields):
    def reply(request):
        refused = request.body.keys() & fields
        return refusal(400, f"Unsupported parameter: {min(refused)}") if refused else "Mark: 2"

    return reply


def thinking_unless(field):
    thoughts = "<think>Mark: 0, or is it? No.</think>\n"
    return lambda request: thoughts * (field not in request.body) + "Mark: 2"


def one_hot(request):
    tokens = [{"token": "2", "logprob": 0, "top_logprobs": [{"token": "1", "logprob": -9999}]}]
    return completion("2", logprobs={"content": tokens})


def qwen(request):
    is_off = request.body.get("enable_thinking") is False
    return refusing("top_logprobs")(request) if is_off else refusal(400, "enable_thinking")


@pytest.mark.parametrize(
    ("reply", "extra"),
    [
        pytest.param(refusing("max_tokens", "temperature", "logprobs"), {}, id="OpenAI reasoning"),
        pytest.param(refusing("max_completion_tokens"), {}, id="thinking uses up a token limit"),
        pytest.param(refusing("response_format"), {}, id="DeepSeek's schema"),
        pytest.param(one_hot, {}, id="DeepSeek's probabilities"),
        pytest.param(qwen, {"enable_thinking": False}, id="DashScope"),
        pytest.param(thinking_unless("chat_template_kwargs"), {}, id="vLLM thinking"),
    ],
)
def test_each_kind_of_server_gives_its_marks(reply, extra):
    with MockJudge(reply) as judge:
        assert marks(judge, extra=extra) == {2: len(PROMPTS)}


def test_what_is_fixed_comes_first_and_the_answer_stands_alone():
    with MockJudge(lambda _: "1") as judge:
        replies(judge)
    assert len({request.instructions for request in judge.requests}) == 1
    assert {request.text for request in judge.requests} == {prompt.text for prompt in PROMPTS}
    assert all(r.body.keys() == {"model", "messages", "temperature"} for r in judge.requests)


def test_a_server_that_takes_one_request_at_a_time_gets_them_all_in_the_end():
    slot = threading.Semaphore()

    def ollama(request):
        if not slot.acquire(blocking=False):
            return refusal(503, "server busy")
        time.sleep(0.02)
        slot.release()
        return "Mark: 2"

    with MockJudge(ollama) as judge:
        assert marks(judge) == {2: len(PROMPTS)}
    assert len(judge.requests) > len(PROMPTS)


def test_requests_go_many_at_a_time():
    together = threading.Barrier(6, timeout=20)
    with MockJudge(lambda _: str(together.wait() * 0)) as judge:
        assert marks(judge, concurrency=6) == {0: len(PROMPTS)}


def test_a_rate_limit_that_passes_costs_nothing():
    seen = Counter()

    def limited(request):
        seen[request.text] += 1
        return refusal(429) if seen[request.text] < 3 else "2"

    with MockJudge(limited) as judge:
        assert marks(judge) == {2: len(PROMPTS)}


@pytest.mark.parametrize(
    "bad",
    [
        refusal(400, "content filter"),
        refusal(500),
        refusal(429, "Request too large"),
        completion("Mark: 1", "length"),
        completion(None),
    ],
)
def test_one_answer_that_gets_no_mark_stops_no_other(bad):
    with MockJudge(lambda request: bad if request.text == "answer 0" else "2") as judge:
        assert marks(judge) == {2: len(PROMPTS) - 1, None: 1}


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (refusal(401, f"Incorrect API key: {KEY}"), "refuses the API key"),
        (refusal(402), "quota is spent"),
        (refusal(429, code="insufficient_quota"), "quota is spent"),
        (refusal(404), "no such model"),
        (refusal(429), "too many requests"),
        (Response(429, {}, {"Retry-After": "300"}), "wait of over two minutes"),
        (refusal(502, "answer 0"), "HTTP status 502"),
        (Response(200, "<html>Welcome</html>"), "no chat completion"),
        (Response(200, {"choices": []}), "no chat completion"),
    ],
)
def test_a_failing_server_is_soon_given_up_and_never_quoted(response, cause):
    many = [MarkPrompt("Why?", "", (), 1, 1, f"answer {n}") for n in range(500)]
    with MockJudge(lambda _: response) as judge, pytest.raises(JudgeError, match=cause) as raised:
        replies(judge, many)
    assert len(judge.requests) < 100
    assert KEY not in str(raised.value) and "answer 0" not in str(raised.value)


@pytest.mark.parametrize("bad", [None, Response(200, {"error": "upstream"})])
def test_answers_that_hang_or_break_a_server_do_not_stop_the_judge(bad):
    over = threading.Event()

    def reply(request):
        if request.text not in ("answer 10", "answer 11"):
            return "2"
        return bad or str(over.wait(60))

    with MockJudge(reply) as judge:
        assert marks(judge, timeout=2) == {2: len(PROMPTS) - 2, None: 2}
        over.set()


def test_a_rate_limit_that_sets_in_late_is_named():
    judge = MockJudge(lambda request: "2" if request.text < "answer 2" else refusal(429))
    with judge, pytest.raises(JudgeError, match="too many requests"):
        replies(judge)


def test_a_dummy_key_changes_no_reply():
    with MockJudge(lambda _: "Mark: 1.5") as judge:
        assert marks(judge, key="5") == {1.5: len(PROMPTS)}


def test_a_server_that_never_replies_is_given_up():
    over = threading.Event()
    with MockJudge(lambda _: str(over.wait(20))) as judge:
        with pytest.raises(JudgeError, match="does not reply within"):
            replies(judge, timeout=0.1)
        over.set()


def test_a_redirect_is_not_followed():
    with MockJudge(lambda _: "2") as elsewhere:
        moved = Response(307, {}, {"Location": f"{elsewhere.url}/chat/completions"})
        with MockJudge(lambda _: moved) as judge, pytest.raises(JudgeError, match="307"):
            replies(judge)
    assert not elsewhere.requests


def test_only_its_own_key_is_sent_and_none_comes_back(monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "another-servers")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: another\nX-Token: another")
    with MockJudge(lambda request: f"{request.authorization}\0") as judge:
        assert set(replies(judge, PROMPTS[:1]).values()) == {"Bearer …"}
        replies(judge, PROMPTS[:1], key="")
    assert [r.authorization for r in judge.requests] == [f"Bearer {KEY}", "Bearer none"]
    assert not any("another" in request.headers for request in judge.requests)
