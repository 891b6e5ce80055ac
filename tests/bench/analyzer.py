#!/usr/bin/env python3
"""Times report and diff, and their peers. docs/benchmarks.md has the method."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, List, NamedTuple, Sequence

import inputs
from figures import print_table, print_target, ratios, spread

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
    cpu_seconds: List[float]
    megabytes: List[float]


def print_times(name: str, above: Measured, below: Measured, **target: float) -> None:
    """A busy machine disturbs CPU time less, but that gives a second core no credit."""
    print_target(name, ratios(above.seconds, below.seconds), **target)
    print(f"  {'  in CPU time':<52}{spread(ratios(above.cpu_seconds, below.cpu_seconds))}")


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.cudelta = options.build / "bin" / "cudelta"

    def in_turn(self, title: str, commands: Dict[str, Sequence[object]]) -> List[Measured]:
        results = {name: Measured([], [], []) for name in commands}
        peak = self.scratch / "peak"
        for number in range(self.options.rounds):
            print(f"{title}: round {number + 1} of {self.options.rounds}", file=sys.stderr)
            for name, command in commands.items():
                # A child of this process would count Python's memory as its own.
                timed = ["time", "--format=%M %U %S", f"--output={peak}", *map(str, command)]
                start = time.perf_counter()
                done = subprocess.run(timed, capture_output=True, check=False)
                results[name].seconds.append(time.perf_counter() - start)
                if done.returncode:
                    sys.exit(f"{name} failed:\n{done.stderr.decode()}")
                kibibytes, user, system = map(float, peak.read_text().split())
                results[name].megabytes.append(kibibytes * 1024 / 1e6)
                results[name].cpu_seconds.append(user + system)
        print_table(f"{title}: seconds", {name: it.seconds for name, it in results.items()}, 3)
        print_table(f"{title}: CPU seconds", {name: it.cpu_seconds for name, it in results.items()})
        print_table(f"{title}: peak MB", {name: it.megabytes for name, it in results.items()}, 0)
        print(f"\nLoad average {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
        return list(results.values())

    def native(self, source: Path, launches: int, ranks: int = 1) -> Path:
        """A native trace of the source's events, repeated up to so many launches."""
        trace = self.scratch / f"{source.stem}-{launches}-{ranks}.cudelta"
        repeat = self.options.build / "tests" / "repeat_trace"
        if not trace.exists():
            subprocess.run([repeat, source, str(launches), trace, str(ranks)], check=True)
        return trace

    def pair(self, launches: int) -> List[Path]:
        before = inputs.unpack_export(self.scratch / "before.sqlite")
        after = inputs.speed_up_kernels(self.scratch / "after.sqlite")
        return [self.native(seed, launches) for seed in (before, after)]

    def renamed_pair(self) -> List[Path]:
        return [
            self.native(inputs.rename_kernels(self.scratch / name, 5000, name == "b"), 100_000)
            for name in "ab"
        ]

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
        both = Measured(*([a + b for a, b in zip(*pair)] for pair in zip(stats, analyze)))
        print_times("times faster than nsys, native", both, native, at_least=200)
        print_times("times faster than nsys, SQLite", both, sqlite, at_least=50)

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
        print_times("times faster", hta, ours, at_least=10)
        print_target("share of the memory", ratios(ours.megabytes, hta.megabytes), at_most=0.2)

    def ranks(self) -> None:
        seed = inputs.unpack_export(self.scratch / "before.sqlite")
        one, many = self.in_turn(
            "cudelta report, a million launches",
            {
                "1 rank": [self.cudelta, "report", self.native(seed, MILLION)],
                "64 ranks": [self.cudelta, "report", self.native(seed, MILLION, 64)],
            },
        )
        print_times("times as long", many, one, at_most=1.5)

    def long(self) -> None:
        small, large = self.pair(MILLION), self.pair(30 * MILLION)
        limit = ["prlimit", f"--data={512 * MILLION}"]  # on all memory but the file cache
        second = ["--from", "1000s", "--to", "1001s"]
        one, whole, part = self.in_turn(
            "Long traces",
            {
                "diff, 1 million launches": [self.cudelta, "diff", *small],
                "diff, 30 million, limited to 512 MB": [*limit, self.cudelta, "diff", *large],
                "report, one second of those": [self.cudelta, "report", large[0], *second],
            },
        )
        print_times("diff: times as long", whole, one, at_most=36)
        print_target("diff: MB, with mapped file cache", whole.megabytes, at_most=512)
        print_target("one second: seconds", part.seconds, at_most=0.5)
        print_target("one second: MB", part.megabytes, at_most=256)

    def names(self) -> None:
        a, b = self.renamed_pair()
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

    def release(self) -> None:
        cases: Dict[str, Sequence[object]] = {
            "report, a million launches": ["report", self.pair(MILLION)[0]],
            "diff, a million": ["diff", *self.pair(MILLION)],
            "report, 10 million": ["report", self.pair(10 * MILLION)[0]],
            "diff, 10 million": ["diff", *self.pair(10 * MILLION)],
            "diff, 5,000 names": ["diff", *self.renamed_pair()],
            "report, SQLite": ["report", inputs.grow_export(self.scratch / "run.sqlite", MILLION)],
            "report, JSON": [
                "report",
                inputs.grow_pytorch_trace(self.scratch / "run.json", 100 * MILLION),
            ],
        }
        for title, words in cases.items():
            ours, theirs = self.in_turn(
                title,
                {"this build": [self.cudelta, *words], "the other": [self.options.against, *words]},
            )
            print_times("share of the time", ours, theirs, at_most=1)


def main() -> None:
    parts = ["nsys", "hta", "ranks", "long", "names"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve(), help="the build folder")
    parser.add_argument("--nsys", default="nsys", help="where it is not on the PATH")
    parser.add_argument("--hta-python", default=sys.executable, help="a Python that can import hta")
    parser.add_argument("--export", type=Path, help="your own nsys export, for the nsys part")
    parser.add_argument("--against", type=Path, help="another cudelta, for the release part")
    parser.add_argument("--only", nargs="+", choices=[*parts, "release"])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    options.only = options.only or [*parts, *(["release"] if options.against else [])]
    if "release" in options.only and not options.against:
        parser.error("the release part needs --against")
    for tool in ["time", "prlimit", *([options.nsys] if "nsys" in options.only else [])]:
        if not shutil.which(tool):
            parser.error(f"{tool} is not installed")

    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        for part in options.only:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
