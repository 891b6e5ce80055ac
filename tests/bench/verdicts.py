"""How often `cudelta compare` is right on a GPU whose host is busy.

The tries run side by side, beside processes that take a core at random, so they disturb each other.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROUNDS = 1_000_000
TRIES = [("5% slower", ROUNDS * 105 // 100)] * 10 + [("itself", ROUNDS)] * 20


def disturb() -> None:
    dice = random.Random()
    while True:
        until = time.monotonic() + dice.expovariate(2)
        while time.monotonic() < until:
            pass
        time.sleep(dice.expovariate(4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cudelta")
    parser.add_argument("host_loop", help="host_loop.cu, built with nvcc -O2")
    parser.add_argument("--at-once", type=int, default=10)
    parser.add_argument("--disturbers", type=int, default=8)
    parser.add_argument("--max-time", default="30m")
    parser.add_argument("--keep", type=Path, help="an existing folder for each try's JSON")
    options = parser.parse_args()

    def attempt(number: int) -> tuple[str, str]:
        name, rounds = TRIES[number]
        sides = [f"{options.host_loop} {count}" for count in (ROUNDS, rounds)]
        command = [options.cudelta, "compare", *sides, "--json", "--max-time", options.max_time]
        text = subprocess.check_output(command, encoding="utf-8")
        if options.keep:
            (options.keep / f"{number}.json").write_text(text)
        result = json.loads(text)
        change = result["b_ns"] / result["a_ns"] - 1
        print(
            f"{name}: {result['verdict']} ({result['doubt']}), {change:+.1%},"
            f" {result['stopped']} after {result['rounds']} rounds",
            flush=True,
        )
        return name, result["verdict"]

    for _ in range(options.disturbers):
        multiprocessing.Process(target=disturb, daemon=True).start()
    with ThreadPoolExecutor(options.at_once) as pool:
        tally = Counter(pool.map(attempt, range(len(TRIES))))
    for (name, verdict), count in sorted(tally.items()):
        print(f"{name}: {count} {verdict}")


if __name__ == "__main__":
    main()
