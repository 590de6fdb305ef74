"""The messages that go to a chat model, and the part of its reply that is kept."""

from typing import Any

_LONGEST_REPLY = 4000


def messages_of(instructions: str, text: str) -> list[Any]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": text}]


def without_thinking(reply: str) -> str:
    """What follows any `<think>` block, as Postgres can store it. Nothing, if it rambles."""
    said = reply.rpartition("</think>")[2].partition("<think>")[0].strip()
    storable = said.replace("\0", "").encode(errors="replace").decode()
    return storable.replace("\r", "") if len(said) <= _LONGEST_REPLY else ""
