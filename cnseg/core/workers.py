"""Workers and progress bars. Results come back in the order of the input, so the number of workers changes nothing."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from multiprocessing.synchronize import Lock
from typing import Any, TypeVar, cast

from cnseg.errors import CnsegError

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Items queued for forked workers beyond two each, to keep them busy while the parent writes a batch of results.
_SPARE = 4


def _threaded(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    pool, pending = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, on `threads` threads, taking only a few items ahead so that memory stays flat."""
    return map(function, items) if threads == 1 else _threaded(function, items, threads)


def both(first: Callable[[], Item], second: Callable[[], Result], threads: int) -> tuple[Item, Result]:
    """Call two functions: at the same time, if there is a thread to spare."""
    if threads == 1:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(second)
        return first(), later.result()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _serve(function: Callable[[Any], Any], tasks: Connection, turn: Lock, results: Connection) -> None:
    gc.freeze()  # or a collection walks, and so copies, the parent's objects
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it, once
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sender = ThreadPoolExecutor(1)
    while True:
        with turn:
            task = tasks.recv_bytes()
        number, item = pickle.loads(task)
        try:
            answer = pickle.dumps((number, function(item), None))
        except Exception as error:
            if not isinstance(error, CnsegError):
                error.add_note(traceback.format_exc())
            answer = pickle.dumps((number, None, error))
        sender.submit(results.send_bytes, answer)


def _forked(function: Callable[[Item], Result], items: Iterable[Item], count: int) -> Iterator[Result]:
    """The workers inherit the function, so it need not be pickled. Each side sends from a thread, and never waits."""
    context, done = multiprocessing.get_context("fork"), dict[int, tuple[Any, Exception | None]]()
    (inbox, tasks), turn, workers = context.Pipe(duplex=False), context.Lock(), {}
    for _ in range(count):
        results, outbox = context.Pipe(duplex=False)
        workers[results] = context.Process(target=_serve, args=(function, inbox, turn, outbox), daemon=True)
        workers[results].start()
        outbox.close()
    inbox.close()

    def result(wanted: int) -> Result:
        while wanted not in done:
            for ready in cast(list[Connection], wait(list(workers))):
                try:
                    number, value, error = pickle.loads(ready.recv_bytes())
                except (EOFError, OSError):
                    raise CnsegError("a worker was killed, perhaps for lack of memory. Try fewer --threads.") from None
                done[number] = value, error
        value, error = done.pop(wanted)
        if error:
            raise error
        return value

    with tasks, ThreadPoolExecutor(1) as sender:
        try:
            pending: deque[int] = deque()
            for number, item in enumerate(items):
                sender.submit(tasks.send_bytes, pickle.dumps((number, item)))
                pending.append(number)
                if len(pending) > 2 * count + _SPARE:
                    yield result(pending.popleft())
            yield from map(result, pending)
        finally:
            for results, worker in workers.items():
                worker.kill()
                worker.join()
                results.close()


def map_samples(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """Like `ordered_map`, for work that is mostly Python's own, which threads would only take in turns.

    The first item is done here, so that the workers are forked with kernels and tables loaded. What `function` changes
    is therefore lost, and items and results are pickled. Forking is safe only on Linux, in a program without other
    threads, and barred in another pool's worker; elsewhere the workers are threads.
    """
    items = iter(items)
    yield from map(function, islice(items, 1))
    ahead = list(islice(items, workers if workers > 1 else 0))
    workers, rest = max(len(ahead), 1), chain(iter(ahead), items)
    del ahead
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    if workers > 1 and sys.platform == "linux" and alone:
        yield from _forked(function, rest, workers)
    else:
        yield from ordered_map(function, rest, workers)


def progress(items: Iterable[Item], unit: str = "sample", total: int | None = None) -> Iterable[Item]:
    """Show a progress bar, but only on a terminal and once the work has taken a second."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    bar = type("Bar", (tqdm,), {"monitor_interval": 0})  # tqdm's watching thread would bar forking
    return bar(items, unit=f" {unit}", total=total, delay=1, leave=False)
