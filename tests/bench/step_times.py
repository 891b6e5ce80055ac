"""Which of the timed steps count, and what they say a tracer adds."""

import math
import statistics
from typing import Any, Dict, List

from figures import Samples, ratios
from peers import UNTRACED, Step, Turn

LAUNCH_BOUND = ("tiny", "encoder")
# Of a turn, not counted: cudelta spends the budget for sites that it saved while idle.
LEAD_IN = 0.4
SUM_TOLERANCE = 1.15

Results = Dict[str, Dict[str, List[Any]]]  # by figure, then by peer, then by round


class StepTimes:
    """The mean step of each model and peer in each round.

    On a shared host a core's speed swings by a factor of two. A step counts where the sums on both
    sides of it were within a factor of `tolerance` of their usual time. A round without such a step
    has no figure.
    """

    def __init__(self, results: Results, tolerance: float) -> None:
        self.results = results
        turns = (turn for rounds in results["tiny"].values() for it in rounds for turn in it)
        usual_sum = statistics.median(step.sum_seconds for turn in turns for step in turn)
        self.shortest_sum, self.longest_sum = usual_sum / tolerance, usual_sum * tolerance

    def is_usual(self, step: Step) -> bool:
        return self.shortest_sum <= step.sum_seconds <= self.longest_sum

    def counted(self, model: str, turns: List[Turn]) -> List[Step]:
        steps = []
        for turn in turns:
            settled = turn[int(LEAD_IN * len(turn)) :]
            for before, step in zip(settled, settled[1:]):
                if model not in LAUNCH_BOUND or (self.is_usual(before) and self.is_usual(step)):
                    steps.append(step)
        return steps

    def count(self) -> int:
        """Of the launch-bound steps that count."""
        return sum(
            len(self.counted(model, turns))
            for model in LAUNCH_BOUND
            for rounds in self.results[model].values()
            for turns in rounds
        )

    def seconds(self, model: str, peer: str) -> Samples:
        rounds = (self.counted(model, turns) for turns in self.results[model][peer])
        return [statistics.mean([step.seconds for step in steps] or [math.nan]) for steps in rounds]

    def percent_over(self, model: str, peer: str, base: str = UNTRACED) -> Samples:
        over = ratios(self.seconds(model, peer), self.seconds(model, base))
        return [100 * (ratio - 1) for ratio in over]

    def share_of_added_time(self, peer: str, other: str) -> Samples:
        """The geometric mean over the launch-bound models. It has none where noise hid a cost."""
        tiny, encoder = (
            ratios(self.percent_over(model, peer), self.percent_over(model, other))
            for model in LAUNCH_BOUND
        )
        return [math.sqrt(a * b) if a > 0 and b > 0 else math.nan for a, b in zip(tiny, encoder)]
