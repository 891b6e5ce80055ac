#!/usr/bin/env python3
"""What reading the kernels' code costs: `record` against `record --no-code`.

Start-up and memory are of ResNet-50's first two training steps. Steps are timed as in tracer.py,
but in many processes of just these two kinds, since like processes differ by more than the target.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Dict, List

from figures import differences, print_table, print_target
from peers import CUDELTA, NO_CODE, TURNS, file, started, take_turns, warm_up
from step_times import LAUNCH_BOUND, Results, StepTimes

IN_TURN = (CUDELTA, NO_CODE, NO_CODE, CUDELTA)
LIMITS = {"start-up, s": 0.3, "anonymous memory, MB": 32, "peak memory, MB": 32}


def start_resnet() -> List[float]:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "gpu" / "workloads"))
    import models
    import torchvision  # noqa: F401  (its import is no part of start-up)

    began = time.perf_counter()
    train = models.resnet()
    train()
    train()
    startup = time.perf_counter() - began
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return [startup, *(int(status[key].split()[0]) * 1024 / 1e6 for key in ("RssAnon", "VmHWM"))]


def print_start_up(options: argparse.Namespace) -> None:
    runs: Dict[str, List[List[float]]] = {CUDELTA: [], NO_CODE: []}
    with tempfile.TemporaryDirectory() as folder:
        # The first run only fills the machine's caches.
        for turn, peer in enumerate([NO_CODE, *IN_TURN * options.starts]):
            record = [options.build / "bin" / "cudelta", "record", *peer.split()[1:]]
            command = [*record, "-o", f"{folder}/{turn}.cudelta", "--", sys.executable, __file__]
            runs[peer].append(json.loads(subprocess.check_output(command)))
    del runs[NO_CODE][0]
    for index, (name, limit) in enumerate(LIMITS.items()):
        rows = {peer: [run[index] for run in own] for peer, own in runs.items()}
        print_table(f"ResNet-50: {name}", rows)
        print_target("added", differences(rows[CUDELTA], rows[NO_CODE]), limit)


def print_steps(options: argparse.Namespace) -> None:
    results: Results = defaultdict(lambda: defaultdict(list))
    for number in range(options.rounds):
        with started((IN_TURN * 4)[number % 2 * 2 :][:12], options) as workers:
            jobs = [(worker, model) for model in LAUNCH_BOUND for worker in workers]
            warm_up(jobs)
            for (worker, model), turns in take_turns(jobs, TURNS).items():
                results[model][worker.peer].append(turns)
    print()
    for model in LAUNCH_BOUND:
        over = StepTimes(results, corrected=True).percent_over(model, CUDELTA, NO_CODE)
        print_target(f"{model}: % added to a step", over, 2)
        error = statistics.stdev(over) / math.sqrt(len(over))
        print(
            f"    mean of {len(over)} pairs {statistics.mean(over):.2f}, standard error {error:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", type=file, help="without it, it measures itself")
    parser.add_argument("--starts", type=int, default=2, help="each is two pairs of processes")
    parser.add_argument("--rounds", type=int, default=4, help="each is six pairs of processes")
    parser.set_defaults(nsys=None, old_cupti=[])
    options = parser.parse_args()
    if not options.build:
        print(json.dumps(start_resnet()))
        return
    print_start_up(options)
    if options.rounds:
        print_steps(options)


if __name__ == "__main__":
    main()
