"""service.py threads|paced: a service that runs until its input ends, and checks its results.

`threads` has two threads that launch kernels and one that replays a CUDA graph. `paced` takes ten
small steps a second, and stalls for two seconds whenever it reads a line.
"""

import os
import select
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Tuple

import torch

Step = Callable[[], None]
LENGTH = 20


def count_up(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    for _ in range(LENGTH):
        values = values @ weights + 1
    return values


def tensors() -> Tuple[torch.Tensor, torch.Tensor]:
    return torch.zeros(64, 64, device="cuda"), torch.eye(64, device="cuda")


def eager() -> Step:
    values, weights = tensors()

    def step() -> None:
        assert count_up(values, weights).mean().item() == LENGTH

    return step


def graph() -> Step:
    values, weights = tensors()
    count_up(values, weights)
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        result = count_up(values, weights)

    def step(keep_alive: torch.Tensor = weights) -> None:
        start = time.monotonic_ns() % 100
        values.fill_(start)
        captured.replay()
        assert result.mean().item() == start + LENGTH

    return step


def has_input(seconds: float) -> bool:
    return bool(select.select([0], [], [], seconds)[0])


def serve(step: Step) -> None:
    with torch.cuda.stream(torch.cuda.Stream()):
        while not has_input(0.002):
            step()


def reload_map() -> None:
    time.sleep(2)  # the stall


if __name__ == "__main__":
    steps = [eager(), eager(), graph()]
    for first in steps:
        first()
    print("ready", flush=True)
    if sys.argv[1] == "threads":
        with ThreadPoolExecutor(len(steps)) as pool:
            list(pool.map(serve, steps))
    while True:
        if has_input(0.1):
            if not os.read(0, 100):
                break
            reload_map()
        steps[0]()
    print("right")
