"""Tagging the texts of many requests together, so that every core has work."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from spanlore.runtime.languages import with_lang
from spanlore.runtime.recognizer import Recognizer
from spanlore.text.document import Document
from spanlore.typeset.plan import Query

_BATCH_TEXTS, _BATCH_CHARACTERS = 64, 20_000
_PATIENCE = 0.25  # Seconds that a batch may run before the next one starts beside it.
_MAX_RUNNING = 32


@dataclass
class _Turn:
    recognizer: Recognizer
    query: Query | None
    texts: Sequence[str]
    lang: str | None
    tagged: asyncio.Future[list[Document]] = field(default_factory=asyncio.Future)

    def is_like(self, other: "_Turn") -> bool:
        """Whether the two can be tagged in one batch."""
        return self.recognizer is other.recognizer and self.query == other.query


class Batcher:
    """No request holds the others up.

    One of many texts goes to the back of the queue after each batch. A slow batch, such as one long
    text, runs on beside the next ones, and the back end lets them take turns by windows.
    """

    def __init__(self) -> None:
        self._waiting: deque[_Turn] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._running: set[asyncio.Task[None]] = set()
        self._threads = ThreadPoolExecutor(_MAX_RUNNING)

    async def tag(
        self,
        recognizer: Recognizer,
        texts: Sequence[str],
        is_given_up: Callable[[], Awaitable[bool]],
        query: Query | None = None,
        lang: str | None = None,
    ) -> list[Document]:
        """Fewer documents than texts, if the request `is_given_up` on the way."""
        documents: list[Document] = []
        while len(documents) < len(texts) and not (documents and await is_given_up()):
            rest = texts[len(documents) : len(documents) + _BATCH_TEXTS]
            self._waiting.append(turn := _Turn(recognizer, query, _fitting(rest), lang))
            if self._worker is None or self._worker.done():
                self._worker = asyncio.create_task(self._work())
            documents += await turn.tagged
        return documents

    async def _work(self) -> None:
        while self._waiting:
            self._running.add(task := asyncio.create_task(self._answer(self._next_batch())))
            task.add_done_callback(self._running.discard)
            await asyncio.wait([task], timeout=_PATIENCE)

    async def _answer(self, turns: Sequence[_Turn]) -> None:
        loop = asyncio.get_running_loop()
        try:
            tagged = iter(await loop.run_in_executor(self._threads, _tagged, turns))
        except Exception as error:
            for turn in turns:
                if not turn.tagged.cancelled():
                    turn.tagged.set_exception(error)
        else:
            for turn in turns:
                own = [next(tagged) for _ in turn.texts]
                if not turn.tagged.cancelled():
                    turn.tagged.set_result(own)

    def _next_batch(self) -> list[_Turn]:
        turns = [self._waiting.popleft()]
        texts = list(turns[0].texts)
        while self._waiting and self._waiting[0].is_like(turns[0]):
            if len(_fitting(texts := [*texts, *self._waiting[0].texts])) < len(texts):
                break
            turns.append(self._waiting.popleft())
        return turns


def _fitting(texts: Sequence[str]) -> Sequence[str]:
    """The first texts that fit into a batch: at least one."""
    characters = 0
    for count, text in enumerate(texts[:_BATCH_TEXTS]):
        if (characters := characters + len(text)) > _BATCH_CHARACTERS and count:
            return texts[:count]
    return texts[:_BATCH_TEXTS]


def _tagged(turns: Sequence[_Turn]) -> list[Document]:
    """Each request makes its own selection afterwards."""
    documents = [with_lang(Document(text), turn.lang) for turn in turns for text in turn.texts]
    return turns[0].recognizer._tag_batch(documents, turns[0].query)
