#!/usr/bin/env python3
"""Prints tracer.py's results again, for the rounds of one or more of its --json files together."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from peers import SECONDS_A_TURN, Step
from step_times import Results

from tracer import LONG_RUNS, print_results


def add_rounds(results: Results, file: Path) -> None:
    timed = {*SECONDS_A_TURN, *(f"long {model}" for model in LONG_RUNS)}
    for figure, peers in json.loads(file.read_text()).items():
        for peer, rounds in peers.items():
            if figure in timed:
                rounds = [[[Step(*step) for step in turn] for turn in turns] for turns in rounds]
            results[figure][peer] += rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    results: Results = defaultdict(lambda: defaultdict(list))
    for file in parser.parse_args().files:
        add_rounds(results, file)
    print_results(results)


if __name__ == "__main__":
    main()
