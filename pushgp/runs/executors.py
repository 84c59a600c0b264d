"""Where replicates and islands run: on this machine's cores, or on a Dask cluster."""

import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

from pushgp.errors import InputError

CONNECT_SECONDS = 10


@contextmanager
def executor_for(given: Executor | str | None, workers: int) -> Iterator[Executor]:
    """`given` is an executor, a Dask scheduler's address, or None for so many local processes."""
    if isinstance(given, Executor):
        yield given
    elif given is not None:
        with _client(given) as client:  # type: ignore[attr-defined]
            yield client.get_executor(pure=False)
    else:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _ignore_ctrl_c)
        others = set(multiprocessing.active_children())
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()  # or it would go on to the end of its run
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _client(address: str) -> object:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask; install pushgp[dask]") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
