"""Time whole processes, and format the results as a Markdown table."""

import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]

# A child of this process would inherit its current peak memory.
GNU_TIME = shutil.which("gtime") or shutil.which("time")
# A quick command is repeated up to these limits, and its best time is used.
MAX_RUNS, MAX_SECONDS = 20, 1.5
# The table highlights growth above NOISE_FACTOR times linear, and a speedup below TARGET_SPEEDUP.
NOISE_FACTOR, TARGET_SPEEDUP = 1.1, 2


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_kib: float
    # The time of a Python peer after its libraries and models were loaded.
    work_seconds: float | None = None

    def __str__(self) -> str:
        elapsed = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.0f} ms"
        return f"{elapsed}, {self.peak_kib / 1024:.0f} MB"


@dataclass(frozen=True)
class Result:
    command: str
    size: float
    unit: str
    cost: Cost
    peers: dict[str, Cost] = field(default_factory=dict)


def get_children_cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_command(command: Command, cpu: bool, output: Path | None = None) -> Cost:
    """Return a command's best time and its peak memory. The directory `output` is removed before each run."""
    clock = get_children_cpu_time if cpu else time.perf_counter

    def run_once(*prefix: str) -> tuple[float, float | None]:
        if output:
            shutil.rmtree(output, ignore_errors=True)
        start = clock()
        process = subprocess.run(
            [*prefix, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace", check=False
        )
        elapsed = clock() - start
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{process.stderr}")
        work = re.search(r"^work: (\S+) s, (\S+) s of CPU$", process.stderr, re.MULTILINE)
        return elapsed, float(work[2 if cpu else 1]) if work else None

    start = time.perf_counter()
    with tempfile.NamedTemporaryFile("r") as peak:
        runs = [run_once(str(GNU_TIME), "-f", "%M", "-o", peak.name)]
        peak_kib = int(peak.read())
    while len(runs) < MAX_RUNS and time.perf_counter() - start < MAX_SECONDS:
        runs.append(run_once())
    seconds, work_seconds = min(runs)
    return Cost(seconds, peak_kib, work_seconds)


def format_ratio(value: float, missed: bool) -> str:
    return f"**{value:.1f}x**" if missed else f"{value:.1f}x"


def format_speedup(culprit_cost: Cost, peer_cost: Cost) -> str:
    speedup = peer_cost.seconds / culprit_cost.seconds
    return format_ratio(speedup, speedup < TARGET_SPEEDUP) + (
        f" ({peer_cost.work_seconds / culprit_cost.seconds:.1f}x)" if peer_cost.work_seconds else ""
    )


def format_table(pairs: list[tuple[Result, Result]]) -> str:
    """Show each command on its typical and its large input, with its peers beneath."""
    rows = [["Command", "Input", "Usual", "Large", "Growth: time, memory", "Lead: usual, large"], ["---"] * 6]
    for typical, large in pairs:
        allowed = NOISE_FACTOR * large.size / typical.size
        growth = large.cost.seconds / typical.cost.seconds, large.cost.peak_kib / typical.cost.peak_kib
        sizes = f"{typical.size:,g} → {large.size:,g} {typical.unit}" if large.size != typical.size else typical.unit
        growth_text = ", ".join(format_ratio(factor, factor > allowed) for factor in growth) if large.size != typical.size else ""
        rows.append([f"`{typical.command}`", sizes, str(typical.cost), str(large.cost) if growth_text else "", growth_text, ""])
        for name, peer in typical.peers.items():
            speedups = f"{format_speedup(typical.cost, peer)}, {format_speedup(large.cost, large.peers[name])}"
            rows.append([f"· {name}", "", str(peer), str(large.peers[name]), "", speedups])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
