#!/usr/bin/env python3
"""Times report and diff, and their peers. docs/benchmarks.md has the method."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, List, NamedTuple, Sequence

import inputs
from figures import print_table, print_target, ratios

MILLION = 1_000_000
HTA_SCRIPT = """
import sys
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_dir=sys.argv[1])
print(analysis.get_gpu_kernel_breakdown(visualize=False)[0])
print(analysis.get_temporal_breakdown(visualize=False))
"""


class Measured(NamedTuple):
    seconds: List[float]
    megabytes: List[float]


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.cudelta = options.build / "bin" / "cudelta"

    def in_turn(self, title: str, commands: Dict[str, Sequence[object]]) -> List[Measured]:
        results = {name: Measured([], []) for name in commands}
        peak = self.scratch / "peak"
        for number in range(self.options.rounds):
            print(f"{title}: round {number + 1} of {self.options.rounds}", file=sys.stderr)
            for name, command in commands.items():
                # A child of this process would count Python's memory as its own.
                timed = ["time", "--format=%M", f"--output={peak}", *map(str, command)]
                start = time.perf_counter()
                done = subprocess.run(timed, capture_output=True, check=False)
                results[name].seconds.append(time.perf_counter() - start)
                if done.returncode:
                    sys.exit(f"{name} failed:\n{done.stderr.decode()}")
                results[name].megabytes.append(int(peak.read_text()) * 1024 / 1e6)
        print_table(f"{title}: seconds", {name: it.seconds for name, it in results.items()}, 3)
        print_table(f"{title}: peak MB", {name: it.megabytes for name, it in results.items()}, 0)
        print()
        return list(results.values())

    def native(self, source: Path, launches: int) -> Path:
        """A native trace of the source's events, repeated up to so many launches."""
        trace = self.scratch / f"{source.stem}-{launches}.cudelta"
        repeat = self.options.build / "tests" / "repeat_trace"
        subprocess.run([repeat, source, str(launches), trace], check=True)
        return trace

    def events(self, trace: Path) -> int:
        report = json.loads(subprocess.check_output([self.cudelta, "report", trace, "--json"]))
        tables = ("kernels", "copies", "memsets", "calls")
        return sum(int(row["calls"]) for table in tables for row in report[table])

    def nsys(self) -> None:
        export = self.options.export or inputs.grow_export(self.scratch / "run.sqlite", MILLION)
        native, sqlite, stats, analyze = self.in_turn(
            "A million launches",
            {
                "cudelta report, native": [self.cudelta, "report", self.native(export, 1)],
                "cudelta report, SQLite": [self.cudelta, "report", export],
                "nsys stats": [self.options.nsys, "stats", export],
                "nsys analyze": [self.options.nsys, "analyze", export],
            },
        )
        both = [sum(pair) for pair in zip(stats.seconds, analyze.seconds)]
        print_target("times faster than nsys, native", ratios(both, native.seconds), at_least=50)
        print_target("times faster than nsys, SQLite", ratios(both, sqlite.seconds), at_least=15)

    def hta(self) -> None:
        folder = self.scratch / "pytorch"
        folder.mkdir()
        trace = inputs.grow_pytorch_trace(folder / "run.json", 100 * MILLION)
        ours, hta = self.in_turn(
            "100 MB of PyTorch JSON",
            {
                "cudelta report": [self.cudelta, "report", trace],
                "HolisticTraceAnalysis": [self.options.hta_python, "-c", HTA_SCRIPT, folder],
            },
        )
        print_target("times faster", ratios(hta.seconds, ours.seconds), at_least=10)
        print_target("share of the memory", ratios(ours.megabytes, hta.megabytes), at_most=0.2)

    def scale(self) -> None:
        seeds = (
            inputs.unpack_export(self.scratch / "before.sqlite"),
            inputs.speed_up_kernels(self.scratch / "after.sqlite"),
        )
        small, large = ([self.native(it, n * MILLION) for it in seeds] for n in (1, 10))
        for command, sides in ("report", 1), ("diff", 2):
            one, ten = self.in_turn(
                f"cudelta {command}",
                {
                    "1 million launches": [self.cudelta, command, *small[:sides]],
                    "10 million launches": [self.cudelta, command, *large[:sides]],
                },
            )
            print_target("times as long", ratios(ten.seconds, one.seconds), at_most=12)
            events = sum(map(self.events, large[:sides]))
            each = [(megabytes - 64) * 1e6 / events for megabytes in ten.megabytes]
            print_target("bytes an event, beyond 64 MB", each, at_most=40)

    def names(self) -> None:
        a, b = (
            self.native(inputs.rename_kernels(self.scratch / name, 5000, name == "b"), 100_000)
            for name in "ab"
        )
        report_a, report_b, diff = self.in_turn(
            "5,000 kernel names a side",
            {
                "cudelta report A": [self.cudelta, "report", a],
                "cudelta report B": [self.cudelta, "report", b],
                "cudelta diff A B": [self.cudelta, "diff", a, b],
            },
        )
        both = [sum(pair) for pair in zip(report_a.seconds, report_b.seconds)]
        print_target("diff, in times both reports", ratios(diff.seconds, both), at_most=3)


def main() -> None:
    parts = ["nsys", "hta", "scale", "names"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve(), help="the build folder")
    parser.add_argument("--nsys", default="nsys", help="where it is not on the PATH")
    parser.add_argument("--hta-python", default=sys.executable, help="a Python that can import hta")
    parser.add_argument("--export", type=Path, help="your own nsys export, for the nsys part")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for tool in ["time", *([options.nsys] if "nsys" in options.only else [])]:
        if not shutil.which(tool):
            parser.error(f"{tool} is not installed")

    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        for part in options.only:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
