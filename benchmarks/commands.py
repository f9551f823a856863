"""Commands other than `anp import`."""

import sys

from benchmarks import inputs, store
from benchmarks.bench import Bench, run_import, timed


def startup(bench: Bench) -> None:
    """anp --help, anp status and anp up."""
    bench.begin("Commands, on a home with a week of prices")
    stack = bench.stack
    stack.wipe()
    run_import(stack, inputs.weeks()[:1])
    for command, target in (("--help", 0.15), ("status", 0.5)):
        bench.show_seconds(
            f"anp {command}", [timed(stack, command)[0] for _ in range(3 * bench.runs)], target
        )
    stack.disconnect()
    restarts = [(timed(stack, "down")[0], timed(stack, "up", "--offline")[0]) for _ in range(bench.runs)]
    bench.show_seconds("anp down", [down for down, _ in restarts])
    bench.show_seconds("anp up", [up for _, up in restarts], 10)


def export(bench: Bench) -> None:
    """A million prices as CSV."""
    millions = 0.5 if bench.quick else 1
    bench.begin(f"Export of {millions:g} million prices")
    bench.stack.wipe()
    store.fill(bench.stack, millions)
    path, runs = inputs.WORK / "export.csv", []
    for _ in range(bench.runs):
        with path.open("wb") as file:
            runs.append(timed(bench.stack, "export", "prices", stdout=file)[0])
        if (rows := path.read_bytes().count(b"\n") - 1) != millions * 1e6:
            sys.exit(f"The export has {rows:,} rows.")
    path.unlink()
    bench.show_seconds("anp export prices > FILE", runs, 2)
