"""One build of poolbook, seen from outside."""

import contextlib
import http.client
import json
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.failure import Failure
from bench.measure import output_of
from bench.product import serving


@dataclass(frozen=True)
class Question:
    path: str
    body: str | None = None  # JSON, which makes it a POST.

    def __str__(self) -> str:
        return f"GET {self.path}" if self.body is None else f"POST {self.path} {self.body}"


def get(path: str, **query: object) -> Question:
    """A parameter may end in _, as `from_` must."""
    pairs = {name.rstrip("_"): value for name, value in query.items()}
    return Question(path + ("?" + urllib.parse.urlencode(pairs, safe="/:,*") if pairs else ""))


class Client:
    def __init__(self, url: str) -> None:
        self._address = url.removeprefix("http://")

    def ask(self, question: Question) -> Any:
        """Returns the reply with all of its pages joined. A reply that is not JSON is returned as its lines."""
        whole = page = self._request(question)
        while isinstance(page, dict) and "items" in page and page.get("next"):
            joiner = "&" if "?" in question.path else "?"
            page = self._request(Question(f"{question.path}{joiner}cursor={urllib.parse.quote(page['next'])}"))
            whole["items"] += page.get("items", [page])
        return whole

    def items(self, question: Question) -> list[Any]:
        return list(self.ask(question).get("items", []))

    def _request(self, question: Question) -> Any:
        try:
            with contextlib.closing(http.client.HTTPConnection(self._address, timeout=600)) as connection:
                connection.request("GET" if question.body is None else "POST", question.path, question.body)
                reply = connection.getresponse()
                text = reply.read().decode()
        except (OSError, http.client.HTTPException) as error:
            raise Failure(f"{question} got no reply: {error!r}") from error
        return json.loads(text) if reply.headers.get_content_type().endswith("json") else text.splitlines()


@dataclass(frozen=True)
class Build:
    folder: Path

    def run(self, *arguments: object) -> str:
        return output_of(self.folder / "poolbook", *arguments)

    @contextlib.contextmanager
    def serve(self, store: Path) -> Iterator[Client]:
        # Logging the reads would make the log grow while it is being compared.
        with serving(store, "--access-log-interval", "1d", program=self.folder / "poolbook") as server:
            yield Client(server.url)
