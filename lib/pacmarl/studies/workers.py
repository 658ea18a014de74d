"""Do jobs in this process, on local cores or on a Dask cluster, and yield each as it ends."""

import functools
import io
import os
import pickle
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, CancelledError
from typing import Any

import cloudpickle
import joblib

Job = Callable[[], Any]
Outcomes = Generator[Any, None, None]
_CACHED = type(functools.cache(int))


def portable(run: Callable[..., Any]) -> Callable[..., Any]:
    """`run` in a form that each worker unpacks once, even if it comes from a script or a cell."""
    packed = io.BytesIO()
    try:
        _Pickler(packed).dump(run)
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(
            f"the study cannot be sent to workers ({error}); put it in a .py file, and run it by "
            "that file's name"
        ) from error
    # Workers outlive a command, and the next must not inherit what this one loaded or cached.
    return functools.partial(_call, packed.getvalue(), uuid.uuid4().hex)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # A cached function is pickled by its name, which a worker's __main__ does not have.
        if isinstance(value, _CACHED) and (
            value.__module__ == "__main__" or "<locals>" in getattr(value, "__qualname__", "")
        ):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**parameters)(function)


@functools.lru_cache(maxsize=1)
def _unpacked(packed: bytes, command: str) -> Callable[..., Any]:
    return pickle.loads(packed)


def _call(packed: bytes, command: str, /, **settings: Any) -> Any:
    return _unpacked(packed, command)(**settings)


def locally(jobs: list[Job], workers: int) -> Outcomes:
    if workers == 1:
        yield from (job() for job in jobs)
        return
    # Batches would hold finished runs back, where a crash could lose them.
    pool = joblib.Parallel(min(workers, len(jobs)), batch_size=1, return_as="generator_unordered")
    try:
        yield from pool(joblib.delayed(_work_for)(os.getpid(), job) for job in jobs)
    except BrokenExecutor as error:
        message = "a worker process died, perhaps out of memory; run again with fewer workers"
        raise ChildProcessError(message) from error


def _work_for(runner: int, job: Job) -> Any:
    if os.getpid() != runner:
        _exit_with(runner)
    try:
        return job()
    except Exception as error:
        try:
            pickle.loads(cloudpickle.dumps(error))
        except Exception:  # Sent back as it is, it would pass for the death of a worker.
            said = [f"{type(error).__name__}: {error}", *getattr(error, "__notes__", [])]
            raise ChildProcessError(" ".join(said)) from error
        raise


@functools.cache
def _exit_with(runner: int) -> None:
    """End this worker when the runner dies: after `kill -9` nobody would save what it computes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    parent = os.getppid()
    threading.Thread(target=watch, daemon=True).start()


def on_dask(jobs: list[Job], scheduler: str) -> Outcomes:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise ImportError("a scheduler needs Dask: install pacmarl's 'cluster' extra") from error

    with Client(scheduler, set_as_default=False) as client:
        if not client.nthreads():
            warnings.warn(f"waiting for a worker to join {scheduler}", stacklevel=1)
        # The scheduler gives a lost worker's runs to the others. A job is unpacked inside its
        # task, so that a worker without this pacmarl fails, where it would otherwise hang.
        packed = map(cloudpickle.dumps, jobs)
        futures = [
            client.submit(lambda job: pickle.loads(job)(), job, pure=False) for job in packed
        ]
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
                future.release()
        except ImportError as error:
            error.add_note("(on a worker, which needs the same pacmarl and packages as here)")
            raise
        except (KilledWorker, CancelledError) as error:
            raise ConnectionError(f"the cluster dropped a run ({error}); run again") from error
