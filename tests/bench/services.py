#!/usr/bin/env python3
"""Measures what the modes for services cost. docs/benchmarks.md has the method."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from figures import differences, print_target
from peers import (
    CAPTURED,
    CUDELTA,
    FLIGHT,
    ON_DEMAND,
    TURNS,
    UNTRACED,
    file,
    started,
    take_turns,
    warm_up,
)
from step_times import LAUNCH_BOUND, Results, StepTimes, print_added_time

PEERS = (UNTRACED, ON_DEMAND, CAPTURED, CUDELTA, FLIGHT)


def run_round(options: argparse.Namespace, results: Results) -> None:
    with started(PEERS, options) as workers:
        jobs = [(worker, model) for model in LAUNCH_BOUND for worker in workers]
        warm_up(jobs)
        workers[PEERS.index(CAPTURED)].capture()
        for (worker, model), turns in take_turns(jobs, TURNS).items():
            results[model][worker.peer].append(turns)
        for worker in workers:
            worker.hang_up()
        for worker in workers:
            worker.wait()
            if worker.peer not in (UNTRACED, ON_DEMAND):
                worker.launches()


def print_results(results: Results) -> None:
    times = StepTimes(results, corrected=True)
    print_added_time(times, LAUNCH_BOUND)
    print("\nTargets")
    for model in LAUNCH_BOUND:
        waiting, flight, recording = (
            times.percent_over(model, peer) for peer in (ON_DEMAND, FLIGHT, CUDELTA)
        )
        print_target(f"{model}: % added while {ON_DEMAND}", waiting, 1)
        print_target(f"{model}: {FLIGHT}, points above record", differences(flight, recording), 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=file, help="the build folder")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--json", type=Path, help="keeps every step")
    parser.set_defaults(nsys=None, old_cupti=[])
    options = parser.parse_args()
    results: Results = defaultdict(lambda: defaultdict(list))
    for _ in range(options.rounds):
        run_round(options, results)
        if options.json:
            options.json.write_text(json.dumps(results))
    print_results(results)


if __name__ == "__main__":
    main()
