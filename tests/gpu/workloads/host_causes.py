"""host_causes.py CAUSE [--bad]: a loop with one planted slowdown.

It prints the share of the loop's time that its own timers give to the function at fault.
"""

import re
import sys
import threading
import time
from typing import Callable, List

import torch

BAD = "--bad" in sys.argv
Step = Callable[[int], float]  # gives the seconds in the function at fault
torch.manual_seed(0)
model = torch.nn.Sequential(*(torch.nn.Linear(2048, 2048) for _ in range(6))).cuda()
batch = torch.randn(2048, 2048, device="cuda")


def infer() -> None:
    with torch.no_grad():
        model(batch).mean().item()


def tokenizer() -> Step:
    text = "the quick brown fox jumps over the lazy dog " * 400
    vocabulary = {word: number for number, word in enumerate(text.split())}

    def encode(words: List[str]) -> List[int]:
        if BAD:
            words = [re.sub(r"\W", "", word).lower() for word in words for _ in range(2)][::2]
        return [vocabulary[word] for word in words]

    def step(_: int) -> float:
        start = time.perf_counter()
        tokens = encode(text.split())
        seconds = time.perf_counter() - start
        torch.tensor(tokens[:64]).cuda()
        infer()
        return seconds

    return step


def lock() -> Step:
    log = threading.Lock()

    def flush_log() -> None:
        while True:
            with log:
                time.sleep(0.01 if BAD else 0)
            time.sleep(0.002)

    def count_request() -> None:
        with log:
            pass

    def step(_: int) -> float:
        start = time.perf_counter()
        count_request()
        seconds = time.perf_counter() - start
        infer()
        return seconds

    threading.Thread(target=flush_log, daemon=True).start()
    return step


def recompilation() -> Step:
    @torch.compile(backend="aot_eager")
    def score(tenant: str) -> torch.Tensor:
        return model(batch).mean() * len(tenant)

    def step(number: int) -> float:
        start = time.perf_counter()
        with torch.no_grad():
            result = score("t" * (1 + number // 30 if BAD else 1))
        seconds = time.perf_counter() - start
        result.item()
        return seconds

    return step


def backward() -> Step:
    table = torch.randn(50_000, 256, device="cuda", requires_grad=True)
    # The forward pass is no slower for equal indices, but the backward one adds them up in turn.
    indices = torch.randint(2 if BAD else 50_000, (20_000,), device="cuda")

    def look_up() -> torch.Tensor:
        return table[indices]

    def step(_: int) -> float:
        rows = look_up()
        loss = rows.square().mean() + model(batch[:256]).mean()
        loss.backward()
        loss.item()
        return 0

    return step


run_step = {f.__name__: f for f in (tokenizer, lock, recompilation, backward)}[sys.argv[1]]()
for _ in range(3):
    run_step(0)
began = time.perf_counter()
at_fault = sum(run_step(number) for number in range(200))
print(at_fault / (time.perf_counter() - began))
