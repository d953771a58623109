"""Fitting and scoring every machine of a DCASE or MIMII data set."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import Any, Literal

from . import _native
from ._clips import StrPath
from ._settings import Settings

Format = Literal["json", "text", "csv", "markdown"]


@dataclass(frozen=True, slots=True)
class Task:
    """One cell of a benchmark's grid."""

    machine: str
    method: str
    seed: int


@dataclass(frozen=True, slots=True)
class Results:
    """What a benchmark found, with the fields of `results.json`. It prints as the command's table."""

    standings: list[dict[str, Any]]
    """For each method, its `official_score`, its `gain` over the first, and `rows` by machine, section and domain."""
    failures: dict[Task, str]
    """Why tasks gave nothing. A method's totals are undefined while one of its tasks is missing."""
    caveats: list[str]
    """What a reader should know about the data, such as sections that are in no score."""
    record: dict[str, Any] = field(compare=False, repr=False)
    """How to repeat the run."""
    tables: dict[Format, str] = field(compare=False, repr=False)

    def __str__(self) -> str:
        return self.tables["text"]


@dataclass(eq=False)
class Benchmark(Settings):
    """A grid of machines, methods and seeds, as in `stethos bench`, with the folder that its results go to."""

    dataset: StrPath
    output: StrPath
    methods: Sequence[str] = (_native.DEFAULT_METHOD,)
    _: KW_ONLY
    seeds: Sequence[int] = (0,)
    truth: StrPath | None = None
    """The folder that holds `ground_truth_data/`, for clips whose names have no label."""
    activity: StrPath | None = None
    """An on/off log, for the methods that use one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.methods, str):
            self.methods = [self.methods]

    def run(self) -> Results:
        """Do the pending tasks, and write submissions and tables. The logger `stethos` hears of each task."""
        return to_results(self._open().run())

    def tasks(self) -> list[Task]:
        """The whole grid."""
        return to_tasks(self._open().tasks())

    def pending(self) -> list[Task]:
        """The tasks of which the output folder has no outcome for these very clips and settings."""
        return to_tasks(self._open().pending())

    def run_task(self, task: Task) -> str:
        """Fit and score without touching the output folder, and give the outcome as JSON."""
        return self._open().run_task(json.dumps(asdict(task)))

    def record(self, outcome: str) -> None:
        """Store what `run_task` gave, perhaps in another process. An outcome of other clips or settings is refused."""
        self._open().record(outcome)

    def _open(self) -> _native.Benchmark:
        """The benchmark on the clips as they are now."""
        return _native.Benchmark(self, self._native_denoiser())


def to_tasks(text: str) -> list[Task]:
    return [Task(**fields) for fields in json.loads(text)]


def to_results(tables: Sequence[str]) -> Results:
    as_json, text, csv, markdown = tables
    fields = json.loads(as_json)
    failures = {Task(each["machine"], each["method"], each["seed"]): each["reason"] for each in fields["failures"]}
    named: dict[Format, str] = {"json": as_json, "text": text, "csv": csv, "markdown": markdown}
    return Results(fields["standings"], failures, fields["caveats"], fields["record"], named)


def finish(benchmark: _native.Benchmark, failures: Mapping[Task, str]) -> Results:
    listed = [asdict(task) | {"reason": reason} for task, reason in failures.items()]
    return to_results(benchmark.finish(json.dumps(listed)))
