"""How often `compare` is right on a busy host. The tries run side by side, and take minutes."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

pytestmark = pytest.mark.alone

ROUNDS = 1_000_000
TRIES = [ROUNDS * 105 // 100] * 10 + [ROUNDS] * 20
TAKE_A_CORE_AT_RANDOM = """
import random, time
while True:
    until = time.monotonic() + random.expovariate(2)
    while time.monotonic() < until:
        pass
    time.sleep(random.expovariate(4))
"""


def test_a_host_slowdown_is_found_and_none_is_made_up(cudelta, workloads, recording):
    def make(folder):
        [program] = workloads.command("tests/gpu/workloads/host_loop.cu")
        half = max(len(os.sched_getaffinity(0)) // 2, 1)

        def attempt(number):
            sides = [f"{program} {rounds}" for rounds in (ROUNDS, TRIES[number])]
            result = cudelta.text("compare", *sides, "--json", timeout=600)
            (folder / f"{number}.json").write_text(result)

        busy = [
            subprocess.Popen([sys.executable, "-c", TAKE_A_CORE_AT_RANDOM]) for _ in range(half)
        ]
        try:
            with ThreadPoolExecutor(half) as pool:
                list(pool.map(attempt, range(len(TRIES))))
        finally:
            for process in busy:
                process.kill()
                process.wait()

    folder = recording("compare-on-a-busy-host", make)
    texts = [(folder / f"{number}.json").read_text() for number in range(len(TRIES))]
    verdicts = [json.loads(text)["verdict"] for text in texts]
    assert verdicts[:10].count("slower") >= 9, verdicts
    assert verdicts[10:].count("slower") + verdicts[10:].count("faster") <= 1, verdicts
