"""Sharing one scoring thread between requests.

With one thread, no method has to be safe for several. Single essays that are waiting go to it together, which
changes no score. A batch goes a slice at a time, and the single essays get a turn after each slice.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect

from essaymark.files import caching
from essaymark.web.api.answers import Answer, Answerer
from essaymark.web.api.messages import Essay

Outcome = TypeVar("Outcome")

TURN_SECONDS = 0.01
MOST_GATHERED = 32
ESSAY_COST = 300  # what even an empty essay costs, in characters
LONG_ESSAY = 50_000  # characters; such an essay waits with the batches


class Turns:
    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self._thread = ThreadPoolExecutor(1, "scoring", initializer=caching.set, initargs=(False,))
        self._thread.submit(answerer.warm_up).result()
        self._waiting: deque[tuple[Essay, asyncio.Future[Answer]]] = deque()
        self._gathering: asyncio.Task[None] | None = None
        self._slow_lane = asyncio.Lock()
        self._slice_characters = float(ESSAY_COST)

    async def single(self, essay: Essay, is_gone: Callable[[], Awaitable[bool]]) -> Answer:
        if len(essay.text) > LONG_ESSAY:
            return (await self.batch([essay], is_gone))[0]
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.append((essay, answer))
        if self._gathering is None or self._gathering.done():
            self._gathering = asyncio.create_task(self._gather())
        return await answer

    async def batch(self, essays: Sequence[Essay], is_gone: Callable[[], Awaitable[bool]]) -> list[Answer]:
        """`is_gone` tells whether the caller has hung up, after which no more is scored for them."""
        work = self._answerer.start(essays)
        for rows in self._slices(essays):
            async with self._slow_lane:
                if await is_gone():
                    raise ClientDisconnect
                await self._run(self._paced, work.assess, rows, sum(_cost(essays[row]) for row in rows))
        async with self._slow_lane:
            return await self._run(work.answers)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def _gather(self) -> None:
        while self._waiting:
            taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), MOST_GATHERED))]
            outcomes = await self._run(self._each, [essay for essay, _ in taken])
            for (_, answer), outcome in zip(taken, outcomes, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    answer.set_exception(outcome)
                else:
                    answer.set_result(outcome)

    def _each(self, essays: list[Essay]) -> Sequence[Answer | Exception]:
        """An essay that fails does not take other callers' essays with it."""
        try:
            return self._answerer.apart(essays)
        except Exception as error:
            return [error] if len(essays) == 1 else [self._each([essay])[0] for essay in essays]

    def _slices(self, essays: Sequence[Essay]) -> Iterator[list[int]]:
        rows, characters = list[int](), 0
        for row in sorted(range(len(essays)), key=lambda row: str(essays[row].prompt)):
            if rows and characters + _cost(essays[row]) > self._slice_characters:
                yield rows
                rows, characters = [], 0
            rows.append(row)
            characters += _cost(essays[row])
        if rows:
            yield rows

    def _paced(self, assess: Callable[[list[int]], None], rows: list[int], characters: int) -> None:
        """Methods differ a thousandfold in speed, so a slice's size is learned from the clock."""
        start = time.perf_counter()
        assess(rows)
        fitting = characters * TURN_SECONDS / max(time.perf_counter() - start, 1e-6)
        self._slice_characters = min(fitting, 4 * self._slice_characters)

    async def _run(self, work: Callable[..., Outcome], *arguments: Any) -> Outcome:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)


def _cost(essay: Essay) -> int:
    return len(essay.text) + ESSAY_COST
