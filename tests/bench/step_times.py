"""What the timed steps say that a tracer adds, on cores whose speed varies."""

import math
import statistics
from typing import Any, Dict, Iterable, List, Tuple

from figures import Samples, median, print_table, ratios
from peers import UNTRACED, Step, Turn

LAUNCH_BOUND = ("tiny", "encoder")
# Of a turn, not counted: cudelta spends the budget for sites that it saved while idle.
LEAD_IN = 0.4

Results = Dict[str, Dict[str, List[Any]]]  # by figure, then by peer, then by round
Counted = List[Tuple[Step, float]]  # each step, and its slowness: the log of the sums around it


def counted(turns: List[Turn]) -> Counted:
    steps = []
    for turn in turns:
        settled = turn[int(LEAD_IN * len(turn)) :]
        for before, step in zip(settled, settled[1:]):
            steps.append((step, math.log(before.sum_seconds * step.sum_seconds) / 2))
    return steps


def lower_quartile(turns: List[Turn]) -> float:
    return statistics.quantiles((step.seconds for step, _ in counted(turns)), n=4)[0]


def sensitivity(processes: List[Counted]) -> float:
    """The slope of log(step) on slowness. It is fitted within processes, so no tracer sways it."""
    covariance = variance = 0.0
    for steps in processes:
        mean_slowness = statistics.mean(slowness for _, slowness in steps)
        for step, slowness in steps:
            covariance += (slowness - mean_slowness) * math.log(step.seconds)
            variance += (slowness - mean_slowness) ** 2
    return covariance / variance


class StepTimes:
    """The mean step of each model and peer in each round.

    On a shared host a core's speed swings by a factor of two. With `corrected`, each launch-bound
    step is scaled to what it would have taken at the run's mean speed.
    """

    def __init__(self, results: Results, corrected: bool) -> None:
        self.results = results
        self.corrections: Dict[str, Tuple[float, float]] = {}
        for model in LAUNCH_BOUND if corrected else ():
            processes = [counted(turns) for rounds in results[model].values() for turns in rounds]
            usual = statistics.mean(slowness for steps in processes for _, slowness in steps)
            self.corrections[model] = sensitivity(processes), usual

    def seconds(self, model: str, peer: str) -> Samples:
        slope, usual = self.corrections.get(model, (0, 0))
        return [
            statistics.mean(
                step.seconds * math.exp(slope * (usual - slowness))
                for step, slowness in counted(turns)
            )
            for turns in self.results[model][peer]
        ]

    def percent_over(self, model: str, peer: str, base: str = UNTRACED) -> Samples:
        over = ratios(self.seconds(model, peer), self.seconds(model, base))
        return [100 * (ratio - 1) for ratio in over]

    def cost(self, model: str, peer: str) -> Samples:
        return [added if added > 0 else math.nan for added in self.percent_over(model, peer)]

    def share_of_added_time(self, peer: str, other: str) -> Samples:
        """The geometric mean over the launch-bound models. It has none where noise hid a cost."""
        tiny, encoder = (
            ratios(self.cost(model, peer), self.cost(model, other)) for model in LAUNCH_BOUND
        )
        return [math.sqrt(a * b) for a, b in zip(tiny, encoder)]


def print_added_time(times: StepTimes, models: Iterable[str]) -> None:
    for model in models:
        base = 1e3 * median(times.seconds(model, UNTRACED))
        peers = [peer for peer in times.results[model] if peer != UNTRACED]
        added = {peer: times.percent_over(model, peer) for peer in peers}
        print_table(f"{model}: % added to the untraced step of {base:.3f} ms", added, 1)
