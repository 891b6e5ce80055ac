"""Prints what the benchmarks measured: medians, spread, and ratios against their targets."""

import math
import statistics
from typing import Mapping, Sequence

Samples = Sequence[float]  # one a round; NaN where a round has no figure


def known(samples: Samples) -> Samples:
    return [sample for sample in samples if not math.isnan(sample)]


def median(samples: Samples) -> float:
    return statistics.median(known(samples) or [math.nan])


def spread(samples: Samples, digits: int = 2) -> str:
    """The median, then the range."""
    values = known(samples)
    low, high = min(values, default=math.nan), max(values, default=math.nan)
    rounds = f", {len(values)} of {len(samples)} rounds" if len(values) < len(samples) else ""
    return f"{median(samples):9.{digits}f}  ({low:.{digits}f} to {high:.{digits}f}{rounds})"


def print_table(title: str, rows: Mapping[str, Samples], digits: int = 2) -> None:
    print(f"\n{title}")
    for name, samples in rows.items():
        print(f"  {name:<52}{spread(samples, digits)}", flush=True)


def print_target(
    name: str, samples: Samples, at_most: float = float("inf"), at_least: float = -float("inf")
) -> None:
    target = f"at most {at_most:g}" if at_most < float("inf") else f"at least {at_least:g}"
    verdict = "met" if at_least <= median(samples) <= at_most else "MISSED"
    print(f"  {name:<52}{spread(samples):<31} {target}: {verdict}", flush=True)


def ratios(numerators: Samples, denominators: Samples) -> Samples:
    """Round by round, so that a slow spell of the machine affects both sides of each."""
    return [above / below for above, below in zip(numerators, denominators)]


def differences(minuends: Samples, subtrahends: Samples) -> Samples:
    return [left - right for left, right in zip(minuends, subtrahends)]
