"""LangChain's Runnable methods, all built on one method that answers a stream of inputs.

The inherited ones would run a few inputs at a time whatever the concurrency, and could not be stopped.
"""

import asyncio
import queue
from abc import abstractmethod
from collections.abc import AsyncIterator, Generator, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import get_config_list

from threeq.core import Analysis

from .control import Control
from .workers import Workers

In = TypeVar("In")
Configs = RunnableConfig | list[RunnableConfig] | None


class Reader(Runnable[In, Analysis]):
    def __init__(self, concurrency: int) -> None:
        # Spare threads have the next call ready the moment that one ends.
        self._threads = 2 * concurrency - 1
        self._look_ahead = max(1024, 32 * concurrency)
        self._background = Workers(self._threads)

    @property
    def OutputType(self) -> type[Analysis]:  # noqa: N802
        return Analysis

    @abstractmethod
    def _answer(
        self, jobs: Iterable[tuple[In, RunnableConfig | None]], control: Control, workers: Workers
    ) -> Generator[Analysis]:
        """One result for each job, in order."""

    def analyze_all(self, inputs: Iterable[In]) -> Generator[Analysis]:
        """Results in input order, lazily and in bounded memory. Closing the generator stops the calls."""
        return self._run(((item, None) for item in inputs), Control(), self._threads)

    def invoke(self, input: In, config: RunnableConfig | None = None, **kwargs: Any) -> Analysis:
        return self._invoke(input, config, Control())

    def batch(
        self, inputs: list[In], config: Configs = None, *, return_exceptions: bool = False, **kwargs: Any
    ) -> list[Analysis]:
        return self._batch(inputs, config, return_exceptions, Control())

    def batch_as_completed(  # type: ignore[override]
        self, inputs: Sequence[In], config: Configs = None, **kwargs: Any
    ) -> Iterator[tuple[int, Analysis | Exception]]:
        configs = get_config_list(config, len(inputs))
        wide = [each | {"max_concurrency": each.get("max_concurrency") or self._threads} for each in configs]
        return super().batch_as_completed(inputs, wide, **kwargs)

    def stream(self, input: In, config: RunnableConfig | None = None, **kwargs: Any) -> Generator[Analysis]:
        """The result as it grows, each item holding everything so far. The last one is final."""
        updates: queue.SimpleQueue[Analysis | None] = queue.SimpleQueue()
        control = Control(updates.put)
        final = self._background.submit(self._invoke, input, config, control)
        final.add_done_callback(lambda _: updates.put(None))
        try:
            yield from iter(updates.get, None)
            yield final.result()
        finally:
            control.stop()

    async def ainvoke(self, input: In, config: RunnableConfig | None = None, **kwargs: Any) -> Analysis:
        control = Control()
        try:
            return await asyncio.wrap_future(self._background.submit(self._invoke, input, config, control))
        finally:
            control.stop()

    async def abatch(
        self, inputs: list[In], config: Configs = None, *, return_exceptions: bool = False, **kwargs: Any
    ) -> list[Analysis]:
        control = Control()
        try:
            results = self._background.submit(self._batch, inputs, config, return_exceptions, control)
            return await asyncio.wrap_future(results)
        finally:
            control.stop()

    async def astream(
        self, input: In, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Analysis]:
        updates: asyncio.Queue[Analysis | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def watch(update: Analysis) -> None:
            loop.call_soon_threadsafe(updates.put_nowait, update)

        control = Control(watch)
        final = asyncio.wrap_future(self._background.submit(self._invoke, input, config, control))
        final.add_done_callback(lambda _: updates.put_nowait(None))
        try:
            while (update := await updates.get()) is not None:
                yield update
            yield await final
        finally:
            control.stop()
            final.cancel()

    def _invoke(self, input: In, config: RunnableConfig | None, control: Control) -> Analysis:
        def answer(item: In, config: RunnableConfig) -> Analysis:
            [result] = self._run([(item, config)], control, threads=1)
            return result

        return self._call_with_config(answer, input, config)  # type: ignore[arg-type]

    def _batch(
        self, inputs: list[In], config: Configs, keep_errors: bool, control: Control
    ) -> list[Analysis]:
        def answer(items: list[In], config: list[RunnableConfig]) -> list[Analysis | Exception]:
            threads = config[0].get("max_concurrency") or self._threads
            return list(self._run(zip(items, config, strict=True), control, threads))

        inputs = list(inputs)  # LangChain trips over a pandas column
        return self._batch_with_config(answer, inputs, config, return_exceptions=keep_errors)  # type: ignore[arg-type]

    def _run(
        self, jobs: Iterable[tuple[In, RunnableConfig | None]], control: Control, threads: int
    ) -> Generator[Analysis]:
        try:
            yield from self._answer(jobs, control, Workers(threads))
        finally:
            control.stop()
