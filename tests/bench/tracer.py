#!/usr/bin/env python3
"""Measures what tracing costs, for cudelta and its peers. docs/benchmarks.md has the method."""

import argparse
import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import List

from figures import differences, print_table, print_target
from peers import (
    CAPTURED,
    CUDELTA,
    EMPTY,
    FLIGHT,
    NO_PYTHON,
    NSYS,
    ON_DEMAND,
    PROFILER,
    RELEASE,
    SECONDS_A_TURN,
    TURNS,
    UNTRACED,
    Worker,
    file,
    peers_parser,
    started,
    take_turns,
    warm_up,
    with_old_cuptis,
)
from step_times import LAUNCH_BOUND, Results, StepTimes, lower_quartile, print_added_time

MAIN_PEERS = (UNTRACED, EMPTY, CUDELTA, NSYS)  # only these run the graph, and have their exit timed
OTHER_PEERS = (NO_PYTHON, FLIGHT, ON_DEMAND, CAPTURED, PROFILER)

# Whose added time is at most what share of whose. The empty client shows what can be had.
SHARES = (
    (CUDELTA, NSYS, 0.55),
    (EMPTY, NSYS, 0.55),
    (CUDELTA, PROFILER, 0.55),
    (EMPTY, PROFILER, 0.55),
)

# By what percentage whose step may be longer than whose.
OVERHEADS = (
    (CUDELTA, EMPTY, 5),
    (CUDELTA, NO_PYTHON, 3),
    (CUDELTA, RELEASE, 3),
    (ON_DEMAND, UNTRACED, 1),
)

# Steps in all, and the peers. Each has over 90,000 launches.
LONG_RUNS = {
    "resnet": (125, (UNTRACED, CUDELTA, NSYS)),
    "encoder": (760, (CUDELTA, NSYS)),
    "tiny": (2000, (EMPTY, CUDELTA)),
}


def time_models(workers: List[Worker], results: Results) -> None:
    jobs = [
        (worker, model)
        for model in SECONDS_A_TURN
        for worker in workers
        if model in LAUNCH_BOUND or worker.peer in MAIN_PEERS
    ]
    warm_up(jobs)
    for worker in workers:
        if worker.peer == CAPTURED:
            worker.capture()
    turns = take_turns(jobs, TURNS)
    for worker, model in jobs:
        results[model][worker.peer].append(turns[worker, model])


def time_exits(workers: List[Worker], results: Results) -> None:
    timed = [worker for worker in workers if worker.peer in MAIN_PEERS]
    others = [worker for worker in workers if worker not in timed]
    for worker in others:
        worker.hang_up()
    for worker in others:
        worker.wait()
    for worker in timed:
        worker.run("tiny", 50)  # leaves the tracer with records in hand
        results["memory"][worker.peer].append(worker.peak_mb)
        start = time.perf_counter()
        worker.hang_up()
        worker.wait()
        results["exit"][worker.peer].append(time.perf_counter() - start)


def run_round(peers: List[str], options: argparse.Namespace, results: Results) -> None:
    with started(peers, options) as workers:
        time_models(workers, results)
        time_exits(workers, results)
        for worker in workers:
            if worker.peer.startswith((CUDELTA, RELEASE, FLIGHT, CAPTURED)):
                worker.launches()


def run_long(model: str, options: argparse.Namespace, results: Results) -> None:
    """One process a peer, which keeps to one model."""
    steps, peers = LONG_RUNS[model]
    with started(peers, options) as workers:
        warm_up([(worker, model) for worker in workers])
        for _ in range(options.rounds):
            for worker in workers:
                turn = worker.run(model, -(-steps // options.rounds))
                results[f"long {model}"][worker.peer].append([turn])
                results[f"long {model} memory"][worker.peer].append(worker.peak_mb)
        for worker in workers:
            worker.hang_up()
        for worker in workers:
            worker.wait()
        launches = workers[peers.index(CUDELTA)].launches()
        for worker in workers:
            if worker.peer in (CUDELTA, NSYS):
                name = f"{model}, {launches:,} launches"
                results[f"size {worker.peer}"][name].append(worker.trace.stat().st_size / launches)


def print_shares(title: str, times: StepTimes) -> None:
    print(f"\n{title}")
    peers = times.results["tiny"]
    old_cuptis = [(peer, NSYS, 1) for peer in peers if peer.startswith(f"{CUDELTA}, ")]
    for peer, other, limit in [*SHARES, *old_cuptis]:
        shares = times.share_of_added_time(peer, other)
        print_target(f"{peer}: share of what {other} adds", shares, limit)


def print_other_targets(results: Results, times: StepTimes) -> None:
    print_added_time(times, ["graph", "long resnet"])
    quickest = {
        peer: [1e3 * lower_quartile(turns) for turns in rounds]
        for peer, rounds in results["long resnet"].items()
    }
    print_table("long resnet: the lower quartile of its steps, in ms", quickest)
    print_table("Seconds from the last step to the command's end", results["exit"])
    print_table("Peak resident MB", results["memory"], 0)
    print_table("Bytes a launch under nsys", results[f"size {NSYS}"], 1)
    print("\nOther targets")
    for model in LAUNCH_BOUND:
        for peer, base, limit in OVERHEADS:
            if base in results[model]:
                over = times.percent_over(model, peer, base)
                print_target(f"{model}: {peer}, % over {base}", over, limit)
        flight, recording = (times.percent_over(model, peer) for peer in (FLIGHT, CUDELTA))
        print_target(f"{model}: {FLIGHT}, points above record", differences(flight, recording), 2)
    print_target("resnet: % added", times.percent_over("long resnet", CUDELTA), 2)
    for name, figure, base, most in (
        ("seconds added to the exit", "exit", UNTRACED, 0.2),
        ("MB above the empty client", "memory", EMPTY, 32),
        ("the same, along a million launches", "long tiny memory", EMPTY, 32),
    ):
        print_target(name, differences(results[figure][CUDELTA], results[figure][base]), most)
    for name, sizes in results[f"size {CUDELTA}"].items():
        print_target(f"{name}: bytes each", sizes, 12)


def print_results(results: Results) -> None:
    times = StepTimes(results, corrected=True)
    print_added_time(times, LAUNCH_BOUND)
    print_shares("Time added to launch-bound steps", times)
    uncorrected = StepTimes(results, corrected=False)
    print_shares("The same, uncorrected for the core's speed", uncorrected)
    print_other_targets(results, times)


def measure(options: argparse.Namespace) -> Results:
    release = [RELEASE] if options.against else []
    peers = [*MAIN_PEERS, *release, *OTHER_PEERS, *with_old_cuptis(CUDELTA, options)]
    results: Results = defaultdict(lambda: defaultdict(list))
    start = time.monotonic()

    def finished(part: str) -> None:
        print(f"{time.monotonic() - start:4.0f} s: {part}", file=sys.stderr, flush=True)
        if options.json:
            options.json.write_text(json.dumps(results))

    for number in range(options.rounds):
        run_round(peers, options, results)
        peers = peers[2:] + peers[:2]  # so that none keeps its place in the turns
        finished(f"round {number + 1} of {options.rounds}")
    for model in LONG_RUNS:
        run_long(model, options, results)
        finished(f"long run of {model}")
    return results


def main() -> None:
    parser = peers_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--against", type=file, help="the cudelta of an earlier release")
    parser.add_argument("--json", type=Path, help="keeps every step, for tracer_pooled.py")
    options = parser.parse_args()
    print_results(measure(options))


if __name__ == "__main__":
    main()
