"""Workers and progress bars. Results come back in the order of the input, so the number of workers changes nothing."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from cnseg.errors import CnsegError

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Items queued for forked workers beyond two each, to keep them busy while the parent writes a batch of results.
_SPARE = 4
#: The pool's threads need the interpreter's lock for each piece of a pickle, and by default wait 5 ms for it.
_SWITCH_SECONDS = 0.0005
_inherited: list[Callable[[Any], Any]] = []  # in a forked worker, the function that it serves


def _in_order(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor:
        raise CnsegError("a worker was killed, perhaps for lack of memory. Try fewer --threads.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, on `threads` threads, taking only a few items ahead so that memory stays flat."""
    if threads == 1:
        return map(function, items)
    return _in_order(ThreadPoolExecutor(threads), function, items, 2 * threads)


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


def _adopt(function: Callable[[Any], Any]) -> None:
    _inherited[:] = [function]
    gc.freeze()  # or a collection walks, and so copies, the parent's objects
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it, once
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _serve(item: Any) -> Any:
    return _inherited[0](item)


def _forked(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (function,))
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield from _in_order(pool, _serve, items, 2 * workers + _SPARE)
    finally:
        sys.setswitchinterval(usual)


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

    tqdm.monitor_interval = 0  # its watching thread would bar forking
    return tqdm(items, unit=f" {unit}", total=total, delay=1, leave=False)
