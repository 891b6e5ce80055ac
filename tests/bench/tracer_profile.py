#!/usr/bin/env python3
"""Shows, with perf, in which library the launching thread spends the time that tracing adds."""

import argparse
import bisect
import contextlib
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Dict, Iterator, List, Tuple

from peers import (
    CUDELTA,
    EMPTY,
    NO_DRIVER_RECORDS,
    NO_PYTHON,
    NSYS,
    PROFILER,
    UNTRACED,
    Step,
    Worker,
    peers_parser,
    program,
    started,
    take_turns,
    warm_up,
    with_old_cuptis,
)
from step_times import LAUNCH_BOUND, Results, StepTimes, counted

SAMPLES_A_SECOND = 4001
ATTACH_S = 1.5  # for perf to find the threads
TURNS = 2

# The first pattern that a file's name matches gives its part.
PARTS = {
    "CUPTI": r"libcupti",
    "driver": r"libcuda\.so",
    "client": r"libcudelta|libempty_client|libToolsInjection",
    "clock": r"\[vdso\]",
    "libc": r"libc\.so|ld-linux|libstdc\+\+",
    "kernel": r"\[kernel|\[nvidia",
    "program": r"",
}

Hits = List[Tuple[float, str]]  # the time and the part of each of a thread's samples


def part_of(file: str) -> str:
    return next(part for part, pattern in PARTS.items() if re.match(pattern, Path(file).name))


@contextlib.contextmanager
def sampling(perf: str, workers: List[Worker], data: Path) -> Iterator[None]:
    threads = ",".join(str(worker.pid) for worker in workers)
    command = [perf, "record", "--quiet", "--no-inherit", "--no-buildid", "--event=cpu-clock"]
    command += [f"--freq={SAMPLES_A_SECOND}", "--clockid=monotonic", f"--tid={threads}"]
    with subprocess.Popen([*command, f"--output={data}"]) as process:
        try:
            time.sleep(ATTACH_S)
            if process.poll() is not None:
                sys.exit("perf could not sample the workers: run this as root")
            yield
        finally:
            process.send_signal(signal.SIGINT)


def read_hits(perf: str, data: Path) -> Dict[int, Hits]:
    command = [perf, "script", "--fields=tid,time,ip,dso", f"--input={data}"]
    lines = subprocess.check_output(command, text=True)
    hits: Dict[int, Hits] = defaultdict(list)
    for thread, when, file in re.findall(r"^ *(\d+) +([\d.]+): +\w+ \((.*)\)$", lines, re.M):
        hits[int(thread)].append((float(when), part_of(file)))
    return hits


def shares_by_part(steps: List[Step], hits: Hits) -> Dict[str, float]:
    """Of the samples that fell within the steps."""
    starts = [step.start for step in steps]
    counts: Counter[str] = Counter()
    for when, part in hits:
        step = steps[max(bisect.bisect(starts, when) - 1, 0)]
        if step.start <= when < step.start + step.seconds:
            counts[part] += 1
    if not counts:
        sys.exit("perf took no sample within the steps")
    return {part: counts[part] / sum(counts.values()) for part in PARTS}


def print_row(name: str, parts: Dict[str, float]) -> None:
    figures = [*parts.values(), sum(parts.values())]
    print(f"  {name:<36}" + "".join(f"{figure:8.1f}" for figure in figures))


def print_profile(model: str, times: StepTimes, hits: Dict[str, Hits]) -> None:
    profiles = {}
    for peer, rounds in times.results[model].items():
        shares = shares_by_part([step for it in rounds for step, _ in counted(it)], hits[peer])
        seconds = statistics.mean(times.seconds(model, peer))
        profiles[peer] = {part: share * seconds for part, share in shares.items()}
    untraced = profiles.pop(UNTRACED)
    whole = sum(untraced.values())
    print(f"\n{model}: % of the untraced step of {1e3 * whole:.2f} ms that each tracer adds")
    print(" " * 38 + "".join(f"{name:>8}" for name in [*PARTS, "all"]))
    for peer, parts in profiles.items():
        print_row(peer, {part: 100 * (parts[part] - untraced[part]) / whole for part in PARTS})


def run_round(options: argparse.Namespace, results: Results, hits: Dict[str, Hits]) -> None:
    peers = [UNTRACED, EMPTY, NO_PYTHON, CUDELTA, PROFILER, NSYS]
    for peer in NO_DRIVER_RECORDS, EMPTY, CUDELTA:
        peers += with_old_cuptis(peer, options)
    with tempfile.TemporaryDirectory() as scratch, started(peers, options) as workers:
        data = Path(scratch) / "perf.data"
        jobs = [(worker, model) for model in LAUNCH_BOUND for worker in workers]
        warm_up(jobs)
        with sampling(options.perf, workers, data):
            turns = take_turns(jobs, TURNS)
        hits_by_thread = read_hits(options.perf, data)
    for worker, model in jobs:
        results[model][worker.peer].append(turns[worker, model])
    for worker in workers:
        hits[worker.peer] += hits_by_thread[worker.pid]


def main() -> None:
    parser = peers_parser(__doc__)
    parser.add_argument("--perf", type=program, default="perf", help="where it is not on the PATH")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    results: Results = defaultdict(lambda: defaultdict(list))
    hits: Dict[str, Hits] = defaultdict(list)
    for number in range(options.rounds):
        run_round(options, results, hits)
        print(f"round {number + 1} of {options.rounds}", file=sys.stderr)
    for model in LAUNCH_BOUND:
        print_profile(model, StepTimes(results, corrected=True), hits)


if __name__ == "__main__":
    main()
