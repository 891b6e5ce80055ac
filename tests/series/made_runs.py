"""Made-up runs of a small model, as traces and as digests."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

GEMM = "volta_sgemm_128x64_nn"
OLD_WHERE = (
    "void at::native::vectorized_elementwise_kernel<4, at::native::(anonymous namespace)::"
    "where_kernel_impl(at::TensorIterator&)::{lambda(bool, float, float)#1}>(int)"
)
NEW_WHERE = OLD_WHERE.replace("vectorized_elementwise_kernel<4,", "elementwise_kernel<128, 2,")
# A step is its kernels, the host's time, the first launch and the return from the wait.
STEP_NS = 4 * 150_000 + 300_000 + 96_000 + 2 * 2000


@dataclass
class Run:
    name: str
    scale: float = 1
    gemm_ns: float = 150_000
    where_ns: float = 300_000
    host_ns: float = 96_000
    growth_ns: int = 0
    steps: int = 20
    layers: int = 1
    where: str = OLD_WHERE
    host: str = "board"
    facts: dict[str, str] = field(default_factory=dict)

    def line(self, folder: Path) -> str:
        words = [
            folder / f"{self.name}.cudelta",
            self.host,
            self.steps,
            round(self.host_ns * self.scale),
            self.growth_ns,
            *(f"{key}={value}" for key, value in self.facts.items()),
            f"{GEMM}:{4 * self.layers}:{self.gemm_ns * self.scale:.0f}",
            f"{self.where}:{self.layers}:{self.where_ns * self.scale:.0f}",
        ]
        return "\t".join(map(str, words)) + "\n"


def make_traces(cudelta: Any, folder: Path, runs: list[Run]) -> list[Path]:
    subprocess.run(
        [*cudelta.emulator, cudelta.build / "tests" / "make_runs"],
        input="".join(run.line(folder) for run in runs).encode(),
        check=True,
    )
    return [folder / f"{run.name}.cudelta" for run in runs]


def digest_of(cudelta: Any, trace: Path, folder: Path, *options: str) -> Path:
    path = folder / f"{trace.stem}.digest"
    cudelta.text("export", trace, "--to", "digest", "-o", path, "--force", *options)
    return path


def make_digests(cudelta: Any, folder: Path, runs: list[Run]) -> list[Path]:
    return [digest_of(cudelta, trace, folder) for trace in make_traces(cudelta, folder, runs)]
