"""The threads' readings and the calls' stacks in a trace, as the second reader decodes them."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any, Callable, Hashable, NamedTuple

from second_reader import read_trace

STATES = ["unknown", "running", "gil", "core", "lock", "sleeping", "device", "file", "child"]
ACTIVITIES = [None, "gc", "import", "compilation"]


class Reading(NamedTuple):
    seconds: float
    thread: int
    state: str
    activity: str | None
    is_worker: bool
    stack: list[dict[str, Any]]  # innermost first

    @property
    def functions(self) -> list[str]:
        return [frame["function"] for frame in self.stack]


def stack_at(chunk: dict[str, Any], number: int) -> list[dict[str, Any]]:
    stack = []
    while number:
        stack.append(chunk["frames"][number - 1])
        number = stack[-1]["caller"]
    return stack


class Sampled:
    def __init__(self, path: Path) -> None:
        chunks = read_trace(path.read_bytes())
        self.readings = [
            Reading(
                row["duration"] / 1e9,
                row["thread"],
                STATES[row["state"]],
                ACTIVITIES[row["activity"]],
                bool(row["is_worker"]),
                stack_at(chunk, row["frame"]),
            )
            for chunk in chunks
            for row in chunk.get("readings", [])
        ]
        self.calls = [
            stack_at(chunk, row["frame"] + 1) for chunk in chunks for row in chunk.get("sites", [])
        ]

    def within(self, function: str) -> list[Reading]:
        return [reading for reading in self.readings if function in reading.functions]

    def shares(self, function: str, key: Callable[[Reading], Hashable]) -> dict[Any, float]:
        """Of the time within that function."""
        readings = self.within(function)
        total = sum(reading.seconds for reading in readings)
        shares: dict[Any, float] = defaultdict(float)
        for reading in readings:
            shares[key(reading)] += reading.seconds / total
        return shares
