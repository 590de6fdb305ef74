"""A judge on an OpenAI-compatible server.

Servers differ in what they refuse or ignore, so a request holds no schema, token limit or wish for
log-probabilities: only the messages and, where the server takes one, a temperature of 0.
"""

import asyncio
import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import Any

import openai

from fewmark_shared.judging import Prompt
from fewmark_shared.judging.settings import JudgeSettings
from fewmark_worker.judges.errors import JudgeError
from fewmark_worker.judges.messages import messages_of, without_thinking
from fewmark_worker.judges.pacing import Backlog, Window

_TIMEOUTS_OF_SILENCE = 2
_SECONDS_BETWEEN_YIELDS = 0.5
_LONGEST_WAIT = 120
"""In seconds. The client obeys no longer `Retry-After`."""
_NO_KEY = "none"
_SHORTEST_SECRET = 8
"""A shorter key is a dummy for a server that asks for none, and may be part of any reply."""
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_REFUSALS = {
    401: "it refuses the API key, or has been given none",
    402: "its quota is spent",
    403: "it denies access to this model",
    404: "it has no such model, or the URL is wrong (most end in /v1)",
}


class _BusyError(Exception):
    """Fewer requests at a time, or a later one, may succeed."""


class _FullError(_BusyError):
    """It turned the request away, which is no fault of the prompt's."""


class _UnreachableError(JudgeError):
    """The request got to no server."""


class Server:
    def __init__(self, settings: JudgeSettings, key: str) -> None:
        if not (key.isascii() and key.isprintable()):
            raise JudgeError("its API key has characters that no key can have")
        self._settings, self._key = settings, key
        self._window = Window(settings.concurrency)
        self._takes_temperature, self._has_replied = True, False

    def ask(self, prompts: Iterable[Prompt]) -> Generator[Mapping[Prompt, str | None], None, None]:
        """It yields at least twice a second, even with nothing new."""
        client = openai.AsyncOpenAI(
            base_url=self._settings.url,
            api_key=_NO_KEY,
            # A redirect would take answers to a place that the user was never told of.
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False, event_hooks={"request": [self._sign]}
            ),
        )
        with asyncio.Runner() as runner:
            sent: dict[asyncio.Task[str | None], tuple[Prompt, int]] = {}
            try:
                yield from self._exchange(runner, client, Backlog(prompts), sent)
            finally:
                runner.run(_close(client, list(sent)))

    async def _sign(self, request: Any) -> None:
        """The client adds what `OPENAI_…` variables hold, which is meant for another server."""
        for name in request.headers.keys() - _HEADERS:
            del request.headers[name]
        request.headers["authorization"] = f"Bearer {self._key or _NO_KEY}"

    def _exchange(
        self,
        runner: asyncio.Runner,
        client: openai.AsyncOpenAI,
        backlog: Backlog,
        sent: dict[asyncio.Task[str | None], tuple[Prompt, int]],
    ) -> Iterator[Mapping[Prompt, str | None]]:
        """After a fatal error it sends no more, but waits for what is under way and paid for."""
        window, heard, fatal = self._window, time.monotonic(), None
        has_answered = is_hopeless = False
        while True:
            while not (fatal or is_hopeless) and len(sent) < window.room:
                if not (prompt := backlog.take()):
                    break
                call = runner.get_loop().create_task(self._reply(client, prompt))
                sent[call] = prompt, window.halvings
            if not sent:
                break
            soon = asyncio.wait(
                sent, timeout=_SECONDS_BETWEEN_YIELDS, return_when="FIRST_COMPLETED"
            )
            replies: dict[Prompt, str | None] = {}
            for call in runner.run(soon)[0]:
                prompt, halvings = sent.pop(call)
                try:
                    replies[prompt], heard = call.result(), time.monotonic()
                    has_answered = True
                    window.widen()
                except _BusyError as busy:
                    window.narrow(halvings)
                    if not backlog.retry(prompt, is_at_fault=not isinstance(busy, _FullError)):
                        replies[prompt] = None
                    silence = (time.monotonic() - heard) / self._settings.timeout
                    is_hopeless |= window.closed or silence >= _TIMEOUTS_OF_SILENCE
                    # Prompts that keep failing come last, where they look like a dead server.
                    is_limited = isinstance(busy, _FullError) and len(backlog.again) > 1
                    if is_hopeless and (is_limited or not (has_answered and backlog.has_sent_all)):
                        fatal = fatal or JudgeError(str(busy), costly=True)
                except _UnreachableError as error:
                    fatal = fatal or error
                except JudgeError as error:
                    replies[prompt], fatal = None, fatal or error
            yield replies
        yield dict.fromkeys(backlog.again)
        if fatal:
            raise fatal

    async def _reply(self, client: openai.AsyncOpenAI, prompt: Prompt) -> str | None:
        """None where the server refuses this one prompt, as a content filter may."""
        try:
            async with asyncio.timeout(self._settings.timeout):
                return await self._completion(client, prompt)
        except (TimeoutError, openai.APITimeoutError):
            raise _BusyError(f"it does not reply within {self._settings.timeout:g} s") from None
        except openai.APIConnectionError:
            if self._has_replied:
                raise _BusyError("the connection to it keeps breaking") from None
            raise _UnreachableError("it cannot be reached") from None
        except openai.APIStatusError as error:
            if error.status_code in (400, 413, 422):
                return None
            raise _failure(error) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            # The client does not check the shape of what it is sent.
            if self._has_replied:
                raise _BusyError("it keeps sending what is no chat completion") from None
            raise JudgeError("what it sends is no chat completion: check the URL") from None

    async def _completion(self, client: openai.AsyncOpenAI, prompt: Prompt) -> str:
        async def create(temperature: float | openai.Omit) -> str:
            completion = await client.chat.completions.create(
                model=self._settings.model,
                messages=messages_of(prompt.instructions, prompt.text),
                temperature=temperature,
                extra_body=self._settings.extra,
                timeout=self._settings.timeout,
            )
            choice, self._has_replied = completion.choices[0], True
            # A reply that was cut short may end in the first digit of its mark.
            reply = "" if choice.finish_reason == "length" else choice.message.content or ""
            is_secret = len(self._key) >= _SHORTEST_SECRET
            return without_thinking(reply.replace(self._key, "…") if is_secret else reply)

        if self._takes_temperature:
            try:
                return await create(0)
            except openai.BadRequestError as error:
                if "temperature" not in error.message:
                    raise
                self._takes_temperature = False  # Reasoning models refuse one.
        return await create(openai.omit)


def _failure(error: openai.APIStatusError) -> Exception:
    status = 402 if error.code == "insufficient_quota" else error.status_code
    wait = error.response.headers.get("retry-after", "")
    if status in (429, 503) and wait.isdecimal() and float(wait) > _LONGEST_WAIT:
        return JudgeError("it asks for a wait of over two minutes", costly=True)
    if status == 429:
        return _FullError("it keeps saying that there are too many requests")
    if status in (408, 409) or status >= 500:
        kind = _FullError if status == 503 else _BusyError
        return kind(f"it keeps failing, with HTTP status {status}")
    return JudgeError(_REFUSALS.get(status, f"it answers with HTTP status {status}"))


async def _close(client: openai.AsyncOpenAI, calls: Sequence[asyncio.Task[str | None]]) -> None:
    for call in calls:
        call.cancel()
    await asyncio.gather(*calls, return_exceptions=True)
    await client.close()
