"""One question to an OpenAI-compatible chat model."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

from httpx2 import InvalidURL

from hub.llm.calls import PURPOSE_HEADER, CallFailed, client_for, parsed, token_count, within

if TYPE_CHECKING:
    from openai.resources.chat.completions import AsyncCompletionsWithRawResponse


@dataclass(frozen=True)
class Completion:
    text: str  # empty if the model gave none, as when it refuses
    input_tokens: int | None
    output_tokens: int | None


@functools.cache
def _completions(url: str, key: str) -> "AsyncCompletionsWithRawResponse":
    from openai import AsyncOpenAI

    # It insists on a key, but only our client's is sent.
    client = AsyncOpenAI(base_url=url, api_key="none", max_retries=0, http_client=client_for(key))
    return client.chat.completions.with_raw_response


def complete(
    url: str,
    key: str,
    model: str,
    system: str,
    user: str,
    timeout: float,
    purpose: str = "decision",
) -> Completion:
    """Raises `CallFailed`. Sets no sampling option, as each is refused by some model."""
    try:
        completions = _completions(url, key)
    except InvalidURL:
        raise CallFailed("unreachable") from None
    call = completions.create(
        model=model,
        extra_headers={PURPOSE_HEADER: purpose},
        messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
    )
    reply = parsed(within(timeout, call).content)
    match reply:
        case {"choices": [{"message": {"content": str(text)}}, *_]}:
            pass
        case _:
            text = ""
    return Completion(
        text, token_count(reply, "prompt_tokens"), token_count(reply, "completion_tokens")
    )
