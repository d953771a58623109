"""Handing the library's work to a Dask cluster. It needs the extra `stethos[dask]`."""

import os
import pickle
from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

try:
    from distributed import Client, Future, KilledWorker, as_completed, get_worker
except ModuleNotFoundError as error:
    error.add_note("stethos.distributed needs Dask: pip install 'stethos[dask]'")
    raise

from ._benchmark import Benchmark, Results, Task, finish, to_tasks
from ._clips import About, Clips, StrPath, gather
from ._denoiser import Denoiser
from ._detector import Detector
from ._verdicts import Failure, Verdict, to_outcomes
from .errors import InputError, StethosError

__all__ = ["run_benchmark", "score"]


def score(
    client: Client,
    detector: Detector,
    files: StrPath | Iterable[StrPath],
    *,
    batch_size: int = 256,
    **about: Unpack[About],
) -> list[Verdict | Failure]:
    """What `detector.verdicts(files)` gives, computed by the cluster in tasks of `batch_size` files.

    Folders are searched, and an on/off log is read, by this process. Workers must see the files at the same paths.
    """
    if batch_size < 1:
        raise InputError("batch_size must be at least 1")
    detector._fitted()
    paths = [files] if isinstance(files, str | os.PathLike) else files
    clips = gather([os.fspath(path) for path in paths], None, **about)
    batches = [_batch(clips, slice(start, start + batch_size)) for start in range(0, len(clips.files), batch_size)]
    model = _share(client, detector)
    futures = client.map(_score_batch, batches, detector=model, key="stethos-score", pure=False)
    outcomes: list[Verdict | Failure] = []
    try:
        for batch, future in zip(batches, futures, strict=True):
            try:
                outcomes += future.result()
            except KilledWorker as error:
                outcomes += [Failure(file, f"{file}: {error}", error) for file in batch.files]
            future.release()
    finally:
        client.cancel([model, *futures])
    return outcomes


def run_benchmark(client: Client, benchmark: Benchmark) -> Results:
    """What `benchmark.run()` gives, with each pending task fitted and scored by the cluster.

    Workers must see the data set, and any on/off log, at the same paths. Only this process uses the output folder.
    """
    local = benchmark._open()
    tasks = to_tasks(local.pending())
    denoiser = benchmark._native_denoiser()
    portable = replace(
        benchmark,
        dataset=os.path.abspath(benchmark.dataset),
        activity=benchmark.activity and os.path.abspath(benchmark.activity),
        denoiser=denoiser and Denoiser(denoiser),
    )
    shared = _share(client, portable)
    futures = client.map(_run_task, tasks, benchmark=shared, key="stethos-benchmark", pure=False)
    task_of, reasons = dict(zip(futures, tasks, strict=True)), {}
    try:
        # Each outcome is stored as it arrives, so that an interruption loses only the running tasks.
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except (StethosError, KilledWorker) as error:
                reasons[task_of[future]] = str(error)
            else:
                local.record(outcome)
            future.release()
    finally:
        client.cancel([shared, *futures])
    return finish(local, {task: reasons[task] for task in tasks if task in reasons})


def _share(client: Client, value: Detector | Benchmark) -> "Future[object]":
    """Send a value once. Unlike scattered data, a task's result is made again when the workers that hold it die."""
    return client.submit(pickle.loads, pickle.dumps(value), pure=False)


def _batch(clips: Clips, part: slice) -> Clips:
    # A worker has a working directory of its own.
    sources = [os.path.abspath(source) if isinstance(source, str) else source for source in clips.sources[part]]
    activity, sections = clips.activity and clips.activity[part], clips.sections and clips.sections[part]
    return Clips(sources, None, activity, sections, clips.files[part], is_single=False)


def _score_batch(batch: Clips, detector: Detector) -> list[Verdict | Failure]:
    return to_outcomes(batch.files, detector._fitted().score(batch, _worker_threads()))


def _run_task(task: Task, benchmark: Benchmark) -> str:
    return replace(benchmark, threads=_worker_threads()).run_task(task)


def _worker_threads() -> int:
    """A worker's tasks share one pool of this size, so it uses the cores that it was given."""
    return get_worker().state.nthreads
