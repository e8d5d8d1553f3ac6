"""A language model behind an OpenAI-compatible endpoint that the user names."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from urllib.parse import urlsplit

import openai

from gambol.errors import InputError
from gambol.text.conversation import Conversation, Reply

_AT_ONCE = 8
_RETRIES = 5
_MAX_TOKENS = 400


class Endpoint:
    """Its address and key are in the environment, so that they reach no tracked file."""

    def __init__(self, model: str) -> None:
        url = os.environ.get("GAMBOL_ENDPOINT_URL", "").strip()
        timeout = os.environ.get("GAMBOL_ENDPOINT_TIMEOUT", "120")
        try:
            self._host = urlsplit(url).hostname if url.startswith(("http://", "https://")) else None
        except ValueError:
            self._host = None
        if not self._host:
            raise InputError(
                "Set GAMBOL_ENDPOINT_URL to the endpoint, such as http://127.0.0.1:8000/v1."
            )
        if not timeout.replace(".", "", 1).isdecimal():
            raise InputError(f"GAMBOL_ENDPOINT_TIMEOUT must be in seconds, not {timeout!r}.")
        self.model = model
        # The library would otherwise send the user's OpenAI key and account to any host.
        self._client = openai.OpenAI(
            base_url=url,
            api_key=os.environ.get("GAMBOL_ENDPOINT_KEY", "").strip() or "none",
            organization="",
            project="",
            timeout=float(timeout),
            max_retries=_RETRIES,
        )

    def replies(
        self, conversations: Sequence[Conversation], temperature: float
    ) -> Iterator[tuple[int, Reply]]:
        """Each conversation's number and reply, as they come.

        After a failure nothing more is asked, but what is under way, and paid for, still comes.
        """
        waiting = list(enumerate(conversations))[::-1]
        asked: dict[Future[Reply], int] = {}
        failure: BaseException | None = None
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            while asked or (waiting and not failure):
                try:
                    while waiting and not failure and len(asked) < _AT_ONCE:
                        number, conversation = waiting.pop()
                        asked[pool.submit(self._ask, conversation, temperature)] = number
                    for future in wait(asked, return_when=FIRST_COMPLETED).done:
                        number = asked.pop(future)
                        yield number, future.result()
                except (InputError, KeyboardInterrupt, SystemExit) as error:
                    failure = failure or error
        if failure:
            raise failure

    def _ask(self, conversation: Conversation, temperature: float) -> Reply:
        # A server's own words can echo the key, so messages give only the kind of fault.
        try:
            choice = self._client.chat.completions.create(
                model=self.model,
                messages=conversation.messages(),  # type: ignore[arg-type]
                temperature=temperature,
                max_tokens=_MAX_TOKENS,
            ).choices[0]
            return Reply(choice.message.content or "", choice.finish_reason != "length")
        except openai.APIStatusError as error:
            advice = {
                401: "Check GAMBOL_ENDPOINT_KEY.",
                403: "Check GAMBOL_ENDPOINT_KEY.",
                404: f"Check GAMBOL_ENDPOINT_URL and the model's name, {self.model}.",
            }.get(error.status_code, "Try again later.")
            fault = f"answered with status {error.status_code}. {advice}"
        except openai.APITimeoutError:
            fault = "timed out. Try again later, or raise GAMBOL_ENDPOINT_TIMEOUT."
        except openai.APIConnectionError:
            fault = "cannot be reached. Check GAMBOL_ENDPOINT_URL."
        except (AttributeError, IndexError, TypeError, ValueError):
            fault = "sent no chat completion. Check GAMBOL_ENDPOINT_URL."
        raise InputError(f"The endpoint at {self._host} {fault}")
