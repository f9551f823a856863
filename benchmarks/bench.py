"""What every section uses: a stack, timed imports and commands, and the figures so far."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import inputs, store
from benchmarks.meter import cpu_seconds, peak_memory, service_families
from tests.harness import Stack

HAND_OVER_TO_LAST_DECISION = """
SELECT extract(epoch FROM max(judged_at) - min(started_at))::float8 FROM ops.imports WHERE import_id = ANY($1)
"""


@dataclass(frozen=True)
class Import:
    """One `anp import`."""

    seconds: float
    command_seconds: float
    cpu: dict[str, float]
    """By program, until the stack is idle again."""
    mib: dict[str, float]
    """By service. Empty unless it was sampled."""
    rows: int


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    unit: str
    at_most: float | None = None
    note: str = ""

    @property
    def met(self) -> bool:
        return self.at_most is None or self.value <= self.at_most

    def __str__(self) -> str:
        def amount(value: float) -> str:
            return f"{value:.{0 if value >= 100 else 2}f}"

        target = (
            f"{'met   ' if self.met else 'MISSED'} at most {round(self.at_most, 2):g}" if self.at_most else ""
        )
        return f"  {self.work:44} {amount(self.value):>6} {self.unit:5} {target:20} {self.note}".rstrip()


def timed(stack: Stack, *args: object, codes: Sequence[int] = (0,), **options: Any) -> tuple[float, str]:
    """The seconds that an `anp` command took, and what it printed."""
    start = time.perf_counter()
    pipes = {"capture_output": False, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    done = stack.anp(*args, timeout=900, **pipes | options)
    elapsed = time.perf_counter() - start
    if done.returncode not in codes:
        sys.exit(f"anp {args[0]} failed: {done.stdout or ''}{done.stderr}")
    return elapsed, done.stdout


def run_import(
    stack: Stack, paths: Sequence[Path], expect: Sequence[str] = ("published",), sample: bool = False
) -> Import:
    stack.settle()
    before = cpu_seconds(stack.folder)
    with peak_memory(service_families(stack.folder)) if sample else nullcontext({}) as peaks:
        elapsed, printed = timed(stack, "import", "--json", *paths, codes=(0, 3))
        stack.settle()
    cpu = {name: spent - before.get(name, 0) for name, spent in cpu_seconds(stack.folder).items()}
    results = [json.loads(line) for line in printed.splitlines()]
    if len(results) != len(paths) or any(result["outcome"] not in expect for result in results):
        sys.exit(f"Expected {' or '.join(expect)}, and got:\n{printed}")
    [(seconds,)] = stack.sql(HAND_OVER_TO_LAST_DECISION, [result["import_id"] for result in results])
    rows = sum(result["rows"]["read"] - result["rows"]["skipped"] for result in results)
    return Import(seconds, elapsed, cpu, peaks, rows)


def _largest_first(amounts: dict[str, float], digits: int) -> str:
    ranked = sorted(amounts, key=amounts.__getitem__, reverse=True)
    return ", ".join(f"{name} {amounts[name]:.{digits}f}" for name in ranked if amounts[name] >= 0.02)


@dataclass
class Bench:
    runs: int
    quick: bool
    millions: float
    figures: list[tuple[str, Figure]] = field(default_factory=list)
    topic: str = ""
    _stack: Stack | None = None
    _running: ExitStack = field(default_factory=ExitStack)

    @property
    def stack(self) -> Stack:
        """The home that sections share. It starts, empty, on first use."""
        if not self._stack:
            home = inputs.WORK / "home"
            store.discard(home)
            self._running.callback(store.discard, home)
            self._stack = self._running.enter_context(Stack.started(home))
        return self._stack

    def close(self) -> None:
        self._running.close()
        self._stack = None

    def size(self, rows: int) -> int:
        return rows // 10 if self.quick else rows

    def begin(self, topic: str) -> None:
        self.topic = topic
        print(f"\n{topic}", flush=True)

    def show(self, work: str, value: float, unit: str, at_most: float | None = None, note: str = "") -> float:
        self.figures.append((self.topic, figure := Figure(work, value, unit, at_most, note)))
        print(figure, flush=True)
        return value

    def show_seconds(
        self, work: str, runs: Sequence[float], at_most: float | None = None, note: str = ""
    ) -> float:
        return self.show(work, median(runs), "s", at_most, f"{min(runs):.2f} to {max(runs):.2f}{note}")

    def repeat(self, run: Callable[[bool], Any]) -> list[Any]:
        """A warm-up run that samples memory, then the timed runs, which the sampling would slow down."""
        return [run(number == 0) for number in range(1 + self.runs)]

    def show_imports(
        self, runs: list[Import], seconds: float | None = None, cpu: float | None = None, mib: float = 256
    ) -> float:
        """The figures of `repeat`, with their targets. Returns the median from hand-over to decision."""
        sampled, *runs = runs
        took = self.show_seconds(f"anp, {sampled.rows:,} rows", [run.seconds for run in runs], seconds)
        self.show_seconds("  the whole command", [run.command_seconds for run in runs])
        parts = {name: median(run.cpu[name] for run in runs) for name in sampled.cpu}
        total = median(sum(run.cpu.values()) for run in runs)
        self.show("  CPU, all processes", total, "s", cpu, _largest_first(parts, 2))
        self.show(
            "  memory, largest service", max(sampled.mib.values()), "MiB", mib, _largest_first(sampled.mib, 0)
        )
        return took
