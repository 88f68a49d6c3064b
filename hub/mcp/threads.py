"""Actions are synchronous, so they run beside the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from django.db import connections

from hub.handler import THREADS

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_threads = ThreadPoolExecutor(THREADS, "mcp")


async def in_thread(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    def run() -> T:
        try:
            return function(*arguments)
        finally:
            connections.close_all()  # back to the pool

    return await asyncio.get_running_loop().run_in_executor(_threads, run)
