"""What reading the kernels' code costs: `record` against `record --no-code`, in turns.

Start-up and memory are of ResNet-50's first two training steps. tracer.py times the steps.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure() -> dict[str, float]:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "gpu" / "workloads"))
    import models
    import torchvision  # noqa: F401  (its import is no part of start-up)

    started = time.perf_counter()
    train = models.resnet()
    train()
    train()
    startup = time.perf_counter() - started
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return {"start-up, s": startup, "memory, MB": int(status["RssAnon"].split()[0]) * 1024 / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cudelta", nargs="?", help="without it, this measures its own process")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not options.cudelta:
        print(json.dumps(measure()))
        return
    results: dict[bool, list[dict[str, float]]] = {False: [], True: []}
    with tempfile.TemporaryDirectory() as folder:
        for turn in range(2 * options.rounds):
            reads_code = turn % 4 in (1, 2)
            flags = [] if reads_code else ["--no-code"]
            record = [options.cudelta, "record", *flags, "-o", f"{folder}/{turn}.cudelta"]
            output = subprocess.check_output([*record, "--", sys.executable, __file__])
            results[reads_code].append(json.loads(output))
    for key in results[True][0]:
        without, with_code = ([f"{run[key]:.4g}" for run in runs] for runs in results.values())
        print(f"{key}: --no-code {' '.join(without)}; default {' '.join(with_code)}")


if __name__ == "__main__":
    main()
