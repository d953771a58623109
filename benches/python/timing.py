"""Timing both sides in turns, so that a noisy machine treats them alike."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

THREADS = int(os.environ.get("STETHOS_THREADS", 2))
ROUNDS = 7
ROUND_SECONDS = 0.3
# Long enough for the other side's threads to stop spinning.
PAUSE_SECONDS = 0.15
# Peers this near to the quickest in a first trial are timed in full.
CONTENDER_RATIO = 1.15

Work = Callable[[], object]
Peers = dict[str, Work]
Timer = Callable[[], float]


@dataclass
class Result:
    ours: float
    theirs: float
    peer: str


def timer(work: Work) -> Timer:
    """Repeats the work for a round, and gives its median in ms."""

    def measure() -> float:
        times: list[float] = []
        while sum(times) < ROUND_SECONDS:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return 1e3 * statistics.median(times)

    return measure


@contextmanager
def workload(binaries: Path, name: str, *arguments: str | Path) -> Iterator[Timer]:
    """A timer of one of our workloads, which runs in a process of its own."""
    command, environment = [binaries / "stethos-timer", name, *arguments], {"RAYON_NUM_THREADS": str(THREADS)}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=os.environ | environment, stdin=pipe, stdout=pipe, text=True) as process:

        def measure() -> float:
            assert process.stdin and process.stdout
            print(ROUND_SECONDS, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield measure


def in_turns(timers: list[Timer], rounds: int = ROUNDS) -> list[float]:
    """Each timer's median round."""
    times: list[list[float]] = [[] for _ in timers]
    for _ in range(rounds):
        for own, measure in zip(times, timers, strict=True):
            time.sleep(PAUSE_SECONDS)
            own.append(measure())
    return [statistics.median(own) for own in times]


def race(ours: Timer, peers: Peers) -> Result:
    """Our time beside that of the quickest peer, after both have warmed up."""
    ours()
    for work in peers.values():
        work()
    trial = dict(zip(peers, in_turns([timer(work) for work in peers.values()], rounds=1), strict=True))
    contenders = [name for name in peers if trial[name] <= CONTENDER_RATIO * min(trial.values())]
    our_time, *times = in_turns([ours, *(timer(peers[name]) for name in contenders)])
    return Result(our_time, *min(zip(times, contenders, strict=True)))
